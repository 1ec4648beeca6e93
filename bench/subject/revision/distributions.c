#include "distributions.h"

#include "../../json.h"
#include "../../paths.h"
#include "../tree.h"
#include "manifests.h"

static gboolean has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void module_file_free(gpointer data)
{
    ModuleFile *module = data;
    g_free(module->path);
    g_free(module->root);
    g_free(module->spelled);
    g_free(module);
}

static void add_module(GPtrArray *modules, const char *spelled, gsize root_length)
{
    g_autofree char *root = g_strndup(spelled, root_length), *path = path_resolved(spelled);
    if (is_standard_library(path))
        return;
    ModuleFile *module = g_new(ModuleFile, 1);
    *module = (ModuleFile){
        .path = g_steal_pointer(&path), .root = path_resolved(root), .spelled = g_strdup(spelled)};
    module->tail = module->spelled + root_length + 1;
    g_ptr_array_add(modules, module);
}

/* Its name tells how deep a module lies, even in a namespace package. */
static void add_arrival(GPtrArray *modules, const Arrival *arrival)
{
    if (!g_path_is_absolute(arrival->file))
        return;
    if (arrival->from_archive) {
        g_autofree char *stem = g_strdelimit(g_strdup(arrival->name), ".", '/');
        g_autofree char *module = g_strdup_printf("%s/%s.py", arrival->file, stem);
        g_autofree char *package = g_strdup_printf("%s/%s/__init__.py", arrival->file, stem);
        add_module(modules, module, strlen(arrival->file));
        add_module(modules, package, strlen(arrival->file));
        return;
    }
    guint depth = g_str_has_prefix(path_name(arrival->file), "__init__.") ? 2 : 1;
    for (const char *at = arrival->name; *at; at++)
        depth += *at == '.';
    const char *slash = arrival->file + strlen(arrival->file);
    for (; depth && slash; depth--)
        slash = memrchr(arrival->file, '/', slash - arrival->file);
    if (slash)
        add_module(modules, arrival->file, slash - arrival->file);
}

/* For a Python that the probe cannot enter. */
static void add_read_file(GPtrArray *modules, const char *path)
{
    g_autofree char *source = path_of_source(path);
    gsize site = path_site_length(source);
    if (!g_str_has_suffix(source, ".py") && !(site && g_str_has_suffix(source, ".so")))
        return;
    g_autofree char *root = g_path_get_dirname(source);
    while (has_file(root, "__init__.py") && strrchr(root, '/') > root)
        *strrchr(root, '/') = '\0';
    add_module(modules, source, site ? site : strlen(root));
}

GPtrArray *run_modules(const Observation *run)
{
    GPtrArray *modules = g_ptr_array_new_with_free_func(module_file_free);
    if (run->trace) {
        FOR_EACH (const Arrival, arrival, run->trace->arrivals)
            add_arrival(modules, arrival);
    } else {
        g_autoptr(GPtrArray) read = footprint_paths(run->footprint, USE_READ);
        FOR_EACH (const char, path, read)
            add_read_file(modules, path);
    }
    return modules;
}

static void distribution_free(gpointer data)
{
    Distribution *distribution = data;
    g_free(distribution->name);
    g_free(distribution->version);
    g_free(distribution->folder);
    g_free(distribution->metadata);
    g_free(distribution);
}

static void add_distributions(GPtrArray *distributions, const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        const char *suffix = strrchr(entry, '.');
        if (g_strcmp0(suffix, ".dist-info") != 0 && g_strcmp0(suffix, ".egg-info") != 0)
            continue;
        g_autofree char *name = g_strndup(entry, MIN(strcspn(entry, "-"), (gsize)(suffix - entry)));
        const char *version = MIN(entry + strlen(name) + 1, suffix);
        Distribution distribution = {
            .name = normalized_name(name),
            .version = g_strndup(version, MIN(strcspn(version, "-"), (gsize)(suffix - version))),
            .folder = g_strdup(folder),
            .metadata = g_build_filename(folder, entry, nullptr),
        };
        g_ptr_array_add(distributions, g_memdup2(&distribution, sizeof distribution));
    }
}

GPtrArray *run_distributions(const Observation *run)
{
    g_autoptr(GHashTable) folders = string_set_new();
    g_autoptr(GPtrArray) modules = run_modules(run);
    FOR_EACH (const ModuleFile, module, modules)
        g_hash_table_add(folders, g_strdup(module->root));
    g_autoptr(GPtrArray) seen = footprint_paths(run->footprint, USE_READ | USE_EXAMINED);
    FOR_EACH (const char, path, seen) {
        g_autofree char *as_folder = g_strconcat(path, "/", nullptr);
        if (path_site_length(as_folder))
            g_hash_table_add(folders, g_strndup(path, path_site_length(as_folder)));
    }
    GPtrArray *distributions = g_ptr_array_new_with_free_func(distribution_free);
    g_autoptr(GPtrArray) sorted = string_set_sorted(folders);
    FOR_EACH (const char, folder, sorted)
        add_distributions(distributions, folder);
    return distributions;
}

static char *metadata_text(const Distribution *distribution, const char *name)
{
    g_autofree char *path = g_build_filename(distribution->metadata, name, nullptr);
    return file_text(path);
}

GStrv distribution_packages(const Distribution *distribution)
{
    g_autofree char *listed = metadata_text(distribution, "top_level.txt");
    g_autofree char *own_name = g_strdelimit(g_strdup(distribution->name), "-", '_');
    return g_strsplit_set(*listed ? listed : own_name, "\r\n", -1);
}

gboolean distribution_has_script(const Distribution *distribution, const char *name)
{
    g_autofree char *entry_points = metadata_text(distribution, "entry_points.txt");
    g_autofree char *record = metadata_text(distribution, "RECORD");
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *declared = g_strdup_printf("^\\[console_scripts\\][^[]*?^%s *=", escaped);
    g_autofree char *recorded = g_strdup_printf("../bin/%s,", name);
    return strstr(record, recorded) ||
           g_regex_match_simple(declared, entry_points, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void add_by_top_level(const Distribution *distribution, const Observation *run,
                             GPtrArray *files)
{
    g_auto(GStrv) packages = distribution_packages(distribution);
    g_autoptr(GPtrArray) modules = run_modules(run);
    FOR_EACH (const ModuleFile, module, modules) {
        g_autofree char *package = g_strndup(module->tail, strcspn(module->tail, "/."));
        if (g_str_equal(module->root, distribution->folder) &&
            g_strv_contains((const char **)packages, package))
            g_ptr_array_add(files, g_strdup(module->path));
    }
}

GPtrArray *distribution_files(const Distribution *distribution)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *record = metadata_text(distribution, "RECORD");
    for (char *rest = record, *line; (line = strsep(&rest, "\n"));) { /* "PATH,HASH,SIZE" */
        line[strcspn(line, ",")] = '\0';
        g_autofree char *path = g_canonicalize_filename(line, distribution->folder);
        if (*line && !path_under(path, distribution->metadata) && !path_is_bytecode(path))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    return files;
}

GPtrArray *distribution_loaded_files(const Distribution *distribution, const Observation *run)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) listed = distribution_files(distribution);
    if (!listed->len)
        add_by_top_level(distribution, run, files);
    FOR_EACH (const char, named, listed) {
        g_autofree char *path = path_resolved(named);
        if (footprint_has_loaded(run->footprint, path))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
    return files;
}

/* The folder or file that PEP 610's direct_url.json names, or nullptr. */
static char *local_origin(const Distribution *distribution)
{
    g_autofree char *text = metadata_text(distribution, "direct_url.json");
    g_autoptr(json_t) origin = json_loads(text, 0, nullptr);
    const char *url = json_text_at(origin, "url");
    return url ? g_filename_from_uri(url, nullptr, nullptr) : nullptr;
}

gboolean distribution_is_the_projects(const Distribution *distribution, const Sides *sides)
{
    if (g_hash_table_contains(sides->project_names, distribution->name))
        return TRUE;
    g_autofree char *origin = local_origin(distribution);
    g_autofree char *real = origin ? path_resolved(origin) : nullptr;
    return real && path_under(real, sides->checkout->top);
}

Owner module_owner(const ModuleFile *module, const Sides *sides)
{
    g_autoptr(GPtrArray) distributions = g_ptr_array_new_with_free_func(distribution_free);
    add_distributions(distributions, module->root);
    g_autofree char *line = g_strconcat("\n", module->tail, ",", nullptr);
    FOR_EACH (const Distribution, distribution, distributions) {
        g_autofree char *record = metadata_text(distribution, "RECORD");
        if (g_str_has_prefix(record, line + 1) || strstr(record, line))
            return distribution_is_the_projects(distribution, sides) ? OWNER_PROJECT : OWNER_OTHER;
    }
    return OWNER_NONE;
}

GPtrArray *likely_distributions(const char *module)
{
    static const char *const forms[] = {"%s", "py%s", "py-%s", "python-%s", "%spy", "%s-python"};
    static const char *const irregular[][2] = {
        {"attr", "attrs"},           {"bs4", "beautifulsoup4"}, {"crypto", "pycryptodome"},
        {"cv2", "opencv-python"},    {"git", "gitpython"},      {"pil", "pillow"},
        {"sklearn", "scikit-learn"},
    };
    g_autofree char *name = normalized_name(module);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        g_ptr_array_add(names, g_strdup_printf(forms[i], name));
    for (gsize i = 0; i < G_N_ELEMENTS(irregular); i++)
        if (g_str_equal(name, irregular[i][0]))
            g_ptr_array_add(names, g_strdup(irregular[i][1]));
    return names;
}

static gboolean is_public_and_top_level(const char *module)
{
    return !strchr(module, '.') && *module != '_';
}

gboolean run_has_loaded(const Observation *run, const char *module)
{
    if (!run->trace)
        return FALSE;
    FOR_EACH (const Arrival, arrival, run->trace->arrivals)
        if (g_str_equal(arrival->name, module))
            return TRUE;
    return FALSE;
}

GPtrArray *run_failed_imports(const Observation *run)
{
    GPtrArray *names = g_ptr_array_new();
    if (!run->trace)
        return names;
    FOR_EACH (const TraceModule, module, run->trace->modules)
        if (!module->process && !module->arrival && is_public_and_top_level(module->name))
            g_ptr_array_add(names, (char *)module->name);
    FOR_EACH (char, name, run->trace->unfound)
        if (is_public_and_top_level(name) && !run_has_loaded(run, name))
            g_ptr_array_add(names, name);
    return names;
}
