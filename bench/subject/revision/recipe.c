#include "recipe.h"

#include "../../paths.h"
#include "../command.h"
#include "distributions.h"
#include "manifests.h"

typedef struct {
    const char *file;
    const char *tool;
    const char *install;
    const char *extra_option; /* or nullptr */
} Installer;

static const Installer installers[] = {
    {"uv.lock", "uv", "uv sync", "--extra"},
    {"poetry.lock", "poetry", "poetry install", "--extras"},
    {"pdm.lock", "pdm", "pdm sync", "--group"},
    {"Pipfile.lock", "pipenv", "pipenv sync"},
    {"pixi.lock", "pixi", "pixi install"},
    {"environment.yml", "conda", "conda env create -p ./.venv -f environment.yml"},
};

/* nullptr unless the file is a lock file. */
static const Installer *installer_of(const char *file)
{
    for (gsize i = 0; i < G_N_ELEMENTS(installers); i++)
        if (g_str_equal(path_name(file), installers[i].file))
            return &installers[i];
    return nullptr;
}

/* The one that the command itself runs through, as in `uv run tool`; or nullptr. */
static const Installer *installer_in(const Launch *command)
{
    for (gsize i = 0; i < G_N_ELEMENTS(installers); i++)
        if (g_str_equal(path_name(command->arguments[0]), installers[i].tool))
            return &installers[i];
    return nullptr;
}

static gboolean is_requirements(const char *file)
{
    return g_regex_match_simple("(requirements|constraints).*\\.txt$", file, G_REGEX_RAW, 0);
}

/* A changed lock file or list of pins says more exactly what to install than a changed range. */
static const char *most_exact(const Sides *sides, const char *manifest)
{
    if (manifest && (installer_of(manifest) || g_str_has_suffix(manifest, ".txt")))
        return manifest;
    FOR_EACH (const char, file, sides->changed)
        if (installer_of(file) && !is_sample_material(file))
            return file;
    FOR_EACH (const char, file, sides->changed)
        if (is_requirements(file) && !is_sample_material(file))
            return file;
    return manifest;
}

/* A path for a command that runs in the current folder. */
static char *from_here(const Checkout *checkout, const char *file)
{
    const char *below = *checkout->here ? path_under(file, checkout->here) : file;
    if (below)
        return *below ? g_strconcat("./", below, nullptr) : g_strdup(".");
    g_auto(GStrv) levels = g_strsplit(checkout->here, "/", -1);
    GString *path = g_string_new(nullptr);
    for (char **level = levels; *level; level++)
        g_string_append(path, "../");
    return g_string_free(g_string_append(path, file), FALSE);
}

/* The nearest folder at or above `start` that pip could install, or nullptr. Free it. */
static char *project_folder(const Sides *sides, const char *start)
{
    g_autofree char *folder = g_strdup(g_str_equal(start, ".") ? "" : start);
    while (TRUE) {
        g_autofree char *modern = g_build_filename(folder, "pyproject.toml", nullptr);
        g_autofree char *classic = g_build_filename(folder, "setup.py", nullptr);
        if (sides_have(sides, modern) || sides_have(sides, classic))
            return g_steal_pointer(&folder);
        if (!*folder)
            return nullptr;
        char *slash = strrchr(folder, '/');
        *(slash ? slash : folder) = '\0';
    }
}

/* What the command loads now, and the changed dependency, which it may only try to. */
static GHashTable *needed_distributions(const Sides *sides, const char *changed)
{
    GHashTable *names = string_set_new();
    if (changed)
        g_hash_table_add(names, g_strdup(changed));
    const Observation *run = sides->new.last_run;
    g_autoptr(GPtrArray) distributions = run ? run_distributions(run) : g_ptr_array_new();
    FOR_EACH (const Distribution, distribution, distributions) {
        g_autoptr(GPtrArray) files = distribution_loaded_files(distribution, run);
        if (files->len && !distribution_is_the_projects(distribution, sides))
            g_hash_table_add(names, g_strdup(distribution->name));
    }
    return names;
}

/* The extras of the project in `folder` that bring those. Unref it. */
static GHashTable *needed_extras(const Sides *sides, const char *folder, const char *changed)
{
    static const char *const files[] = {"pyproject.toml", "setup.cfg", "setup.py"};
    GHashTable *extras = string_set_new();
    g_autoptr(GHashTable) needed = needed_distributions(sides, changed);
    g_autoptr(GPtrArray) names = string_set_sorted(needed);
    for (gsize i = 0; folder && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *file = g_build_filename(folder, files[i], nullptr);
        g_autoptr(Manifest) manifest = manifest_read(&sides->new, file);
        FOR_EACH (const char, name, names) {
            char *extra = manifest_extra_for(manifest, name);
            if (extra)
                g_hash_table_add(extras, extra);
        }
    }
    return extras;
}

/* Shell text for it, which follows each side's own pin where that has changed. */
static char *python_of_venv(const Sides *sides)
{
    FOR_EACH (const char, file, sides->changed) {
        if (!pins_tools(file))
            continue;
        g_autofree char *path = from_here(sides->checkout, file);
        g_autofree char *quoted = command_join((const char *[]){path, nullptr});
        return g_strdup_printf(
            "$(grep -sPom1 \"%s\" %s || echo python)$(grep -sPom1 \"%s\" %s || echo 3)",
            "^(python\\W+)?\\Kpypy", quoted, "^(c?python\\W+)?(pypy\\W?)?\\K3.\\d+t?", quoted);
    }
    return g_strdup("python3");
}

static char *pip_install(const Sides *sides, const char *manifest, const char *folder,
                         const GPtrArray *extras)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, ".venv/bin/pip", "install", nullptr);
    gboolean is_list = manifest && g_regex_match_simple("\\.(txt|in)$", manifest, G_REGEX_RAW, 0);
    if (is_list) {
        g_autofree char *list = from_here(sides->checkout, manifest);
        g_strv_builder_add_many(words, "-r", list, nullptr);
    }
    /* Beside a list of requirements, a pyproject.toml may hold only the settings of tools. */
    if (!is_list || (folder && g_hash_table_size(sides->project_names))) {
        g_autofree char *path = from_here(sides->checkout, folder ? folder : "");
        g_autoptr(GString) project = g_string_new(path);
        for (guint i = 0; i < extras->len; i++)
            g_string_append_printf(project, "%c%s", i ? ',' : '[', (char *)extras->pdata[i]);
        g_strv_builder_add(words, extras->len ? g_string_append_c(project, ']')->str : path);
    }
    g_auto(GStrv) install = g_strv_builder_end(words);
    g_autofree char *joined = command_join((const char **)install);
    g_autofree char *python = python_of_venv(sides);
    g_autofree char *script = g_strconcat(python, " -m venv .venv && ", joined, nullptr);
    return command_join((const char *[]){"sh", "-c", script, nullptr});
}

/* For a script that states its requirements inline. */
static char *uv_install(const Sides *sides, const char *file)
{
    g_autofree char *path = from_here(sides->checkout, file);
    g_autofree char *install =
        command_join((const char *[]){"uv", "pip", "install", "-r", path, nullptr});
    g_autofree char *script = g_strconcat("uv venv && ", install, nullptr);
    return command_join((const char *[]){"sh", "-c", script, nullptr});
}

/* A bare name is looked for in the side's venv first. */
static char *command_for_own_venv(const Sides *sides)
{
    g_autoptr(Launch) launch = launch_copy(sides->request->command);
    g_autofree char *name = g_strdup(path_name(launch->arguments[0]));
    g_autofree char *folder = g_path_get_dirname(launch->arguments[0]);
    if (g_str_equal(path_name(folder), "bin") &&
        !g_hash_table_contains(sides->new.files, launch->arguments[0]))
        launch_splice(launch, 0, 1, (const char *[]){name, nullptr});
    launch_splice(launch, 0, 0, (const char **)launch->recorded);
    return command_join((const char **)launch->arguments);
}

static char *build_step(const Sides *sides, const char *manifest, const char *changed)
{
    /* Venvs that were built and then not used need only another command. */
    const Side *side = &sides->new;
    if (side->venv && side->last_run && !side_uses_venv(side))
        return g_strdup(sides->request->build);
    g_autoptr(Manifest) stated = manifest ? manifest_read(side, manifest) : nullptr;
    if (stated && manifest_is_inline(stated))
        return uv_install(sides, manifest);
    const char *exact = most_exact(sides, manifest);
    g_autofree char *start = exact ? g_path_get_dirname(exact) : g_strdup(sides->checkout->here);
    g_autofree char *folder = project_folder(sides, start);
    g_autoptr(GHashTable) needed = needed_extras(sides, folder, changed);
    g_autoptr(GPtrArray) extras = string_set_sorted(needed);

    const Installer *installer = installer_in(sides->request->command);
    if (!installer && exact)
        installer = installer_of(exact);
    if (!installer)
        return pip_install(sides, exact, folder, extras);
    GString *step = g_string_new(installer->install);
    for (guint i = 0; installer->extra_option && i < extras->len; i++)
        g_string_append_printf(step, " %s %s", installer->extra_option, (char *)extras->pdata[i]);
    return g_string_free(step, FALSE);
}

char *recipe_for_dependency(const Sides *sides, const char *manifest, const char *name)
{
    const RevisionRequest *request = sides->request;
    g_autofree char *build = build_step(sides, manifest, name);
    g_autofree char *command = command_for_own_venv(sides);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)request->invocation);
    g_strv_builder_add_many(builder, "--build", build, command, nullptr);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return command_join((const char **)words);
}

char *recipe_for_own_venvs(const Sides *sides)
{
    return recipe_for_dependency(sides, nullptr, nullptr);
}
