#include "recipe.h"

#include "../../paths.h"
#include "../command.h"

static const struct {
    const char *file;
    const char *install;
} lock_files[] = {
    {"uv.lock", "uv sync"},
    {"poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"},
    {"pdm.lock", "pdm sync"},
    {"Pipfile.lock", "PIPENV_VENV_IN_PROJECT=1 pipenv sync"},
    {"pixi.lock", "pixi install"},
    {"environment.yml", "conda env create -p ./.venv -f environment.yml"},
};

/* The installer's command for a lock file, or NULL for any other file. */
static const char *installer_of(const char *file)
{
    for (gsize i = 0; i < G_N_ELEMENTS(lock_files); i++)
        if (g_str_equal(path_name(file), lock_files[i].file))
            return lock_files[i].install;
    return NULL;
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
        return *below ? g_strconcat("./", below, NULL) : g_strdup(".");
    g_auto(GStrv) levels = g_strsplit(checkout->here, "/", -1);
    GString *path = g_string_new(NULL);
    for (char **level = levels; *level; level++)
        g_string_append(path, "../");
    return g_string_free(g_string_append(path, file), FALSE);
}

/* The nearest folder at or above `start` that pip could install, or NULL. Free it. */
static char *project_folder(const Sides *sides, const char *start)
{
    g_autofree char *folder = g_strdup(g_str_equal(start, ".") ? "" : start);
    while (TRUE) {
        g_autofree char *modern = g_build_filename(folder, "pyproject.toml", NULL);
        g_autofree char *classic = g_build_filename(folder, "setup.py", NULL);
        if (sides_have(sides, modern) || sides_have(sides, classic))
            return g_steal_pointer(&folder);
        if (!*folder)
            return NULL;
        char *slash = strrchr(folder, '/');
        *(slash ? slash : folder) = '\0';
    }
}

static char *pip_install(const Sides *sides, const char *manifest)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, ".venv/bin/pip", "install", NULL);
    gboolean is_list = manifest && g_regex_match_simple("\\.(txt|in)$", manifest, G_REGEX_RAW, 0);
    if (is_list) {
        g_autofree char *list = from_here(sides->checkout, manifest);
        g_strv_builder_add_many(words, "-r", list, NULL);
    }
    g_autofree char *start = manifest ? g_path_get_dirname(manifest) : NULL;
    g_autofree char *folder = project_folder(sides, start ? start : sides->checkout->here);
    /* Beside a list of requirements, a pyproject.toml may hold only the settings of tools. */
    if (!is_list || (folder && g_hash_table_size(sides->project_names))) {
        g_autofree char *project = from_here(sides->checkout, folder ? folder : "");
        g_strv_builder_add(words, project);
    }
    g_auto(GStrv) install = g_strv_builder_end(words);
    g_autofree char *joined = command_join((const char **)install);
    g_autofree char *script = g_strconcat("python3 -m venv .venv && ", joined, NULL);
    return command_join((const char *[]){"sh", "-c", script, NULL});
}

/* A bare name is looked for in the side's venv first. */
static char *command_for_own_venv(const Sides *sides)
{
    g_autoptr(Launch) launch = launch_copy(sides->request->command);
    g_autofree char *name = g_strdup(path_name(launch->arguments[0]));
    g_autofree char *folder = g_path_get_dirname(launch->arguments[0]);
    if (g_str_equal(path_name(folder), "bin") &&
        !g_hash_table_contains(sides->new.files, launch->arguments[0]))
        launch_splice(launch, 0, 1, (const char *[]){name, NULL});
    launch_splice(launch, 0, 0, (const char **)launch->recorded);
    return command_join((const char **)launch->arguments);
}

static char *build_step(const Sides *sides, const char *manifest)
{
    /* Venvs that were built and then not used need only another command. */
    const Side *side = &sides->new;
    if (side->venv && side->last_run && !side_uses_venv(side))
        return g_strdup(sides->request->build);
    const char *exact = most_exact(sides, manifest);
    const char *installer = exact ? installer_of(exact) : NULL;
    return installer ? g_strdup(installer) : pip_install(sides, exact);
}

char *recipe_for_own_venvs(const Sides *sides, const char *manifest)
{
    g_autofree char *build = build_step(sides, manifest), *command = command_for_own_venv(sides);
    return command_join((const char *[]){"startbench", "check", "--base", sides->request->revision,
                                         "--build", build, command, NULL});
}
