#include "origins.h"

#include "../paths.h"
#include "revision/distributions.h"

typedef struct {
    GPtrArray *distributions;
    GHashTable *owners; /* the Distribution of each file, or package's folder or stem */
    GHashTable *own;    /* a set of Distributions */
} Installation;

static void index_files(Installation *installation, Distribution *distribution)
{
    g_autoptr(GPtrArray) files = distribution_files(distribution);
    FOR_EACH (const char, file, files)
        g_hash_table_insert(installation->owners, g_strdup(file), distribution);
    if (files->len)
        return;
    g_auto(GStrv) packages = distribution_packages(distribution);
    for (char **package = packages; *package; package++)
        g_hash_table_insert(installation->owners,
                            g_build_filename(distribution->folder, *package, nullptr),
                            distribution);
}

static Distribution *owner_of(const Installation *installation, const ModuleFile *module)
{
    g_autofree char *file = g_build_filename(module->root, module->tail, nullptr);
    g_autofree char *package = g_strndup(module->tail, strcspn(module->tail, "/."));
    g_autofree char *folder = g_build_filename(module->root, package, nullptr);
    Distribution *owner = g_hash_table_lookup(installation->owners, file);
    return owner ? owner : g_hash_table_lookup(installation->owners, folder);
}

static gboolean is_run_by(const ModuleFile *module, const char *program)
{
    g_autofree char *stem = g_strdelimit(g_strdup(program), ".", '/');
    const char *rest = g_str_has_prefix(module->tail, stem) ? module->tail + strlen(stem) : "";
    return g_str_equal(rest, ".py") || g_str_equal(rest, "/__main__.py");
}

static void find_own(Installation *installation, const GPtrArray *modules, const char *program)
{
    FOR_EACH (const ModuleFile, module, modules)
        if (is_run_by(module, program))
            g_hash_table_add(installation->own, owner_of(installation, module));
    if (!strchr(program, '/'))
        return;
    g_autofree char *script = path_resolved(program);
    g_hash_table_add(installation->own, g_hash_table_lookup(installation->owners, script));
    FOR_EACH (Distribution, each, installation->distributions)
        if (path_has_folder(script, "bin") && distribution_has_script(each, path_name(script)))
            g_hash_table_add(installation->own, each);
}

/* The file as its module's name spells it, such as json/decoder.py. It points into the arrival. */
static const char *tail_of(const Arrival *arrival)
{
    guint depth = g_str_has_prefix(path_name(arrival->file), "__init__.") ? 2 : 1;
    for (const char *at = arrival->name; *at; at++)
        depth += *at == '.';
    const char *tail = arrival->file + strlen(arrival->file);
    while (tail > arrival->file && (tail[-1] != '/' || --depth))
        tail--;
    return tail;
}

/* `module` is nullptr for one without a file, and for the standard library's. */
static Origin origin_of(const Installation *installation, const Arrival *arrival,
                        const ModuleFile *module)
{
    Origin origin = {.name = tail_of(arrival),
                     .module = arrival->name,
                     .is_namespace = g_str_equal(arrival->how, "namespace")};
    if (origin.is_namespace || g_str_equal(arrival->how, "other"))
        return origin;
    if (!module && !arrival->from_archive) {
        origin.distribution = STANDARD_LIBRARY;
        return origin;
    }
    const Distribution *owner = module ? owner_of(installation, module) : nullptr;
    origin.distribution = owner ? owner->name : nullptr;
    gboolean is_users = !path_site_length(arrival->file) ||
                        (owner && g_hash_table_contains(installation->own, owner));
    origin.is_own = is_users && module_without_vendor(arrival->name) == arrival->name;
    return origin;
}

/* A namespace that holds the user's code is no dependency. */
static void claim_namespaces(Places *places, const char *module)
{
    g_autofree char *name = g_strdup(module);
    for (char *dot; (dot = strrchr(name, '.'));) {
        *dot = '\0';
        const Origin *package = places_module(places, name);
        if (package && package->is_namespace)
            places_add_module(places, name, (Origin){.is_own = TRUE, .is_namespace = TRUE});
    }
}

static void add_arrival(Places *places, const Installation *installation, const Arrival *arrival,
                        const ModuleFile *module)
{
    Origin origin = origin_of(installation, arrival, module);
    places_add_module(places, arrival->name, origin);
    if (*arrival->file)
        places_add_file(places, arrival->file, origin);
    if (origin.is_own)
        claim_namespaces(places, arrival->name);
    const Distribution *owner = module ? owner_of(installation, module) : nullptr;
    if (owner)
        texts_set(places_versions(places), owner->name, owner->version);
}

static Places *find(const Observation *run)
{
    Places *places = places_new();
    if (!run->trace)
        return places;
    g_autoptr(GPtrArray) distributions = run_distributions(run);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) own = g_hash_table_new(nullptr, nullptr);
    Installation installation = {.distributions = distributions, .owners = owners, .own = own};
    FOR_EACH (Distribution, each, distributions)
        index_files(&installation, each);
    g_autoptr(GPtrArray) modules = run_modules(run);
    FOR_EACH (const char, program, run->trace->programs)
        find_own(&installation, modules, program);

    g_autoptr(GHashTable) by_file = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (ModuleFile, module, modules)
        g_hash_table_insert(by_file, module->spelled, module);
    FOR_EACH (const Arrival, arrival, run->trace->arrivals)
        add_arrival(places, &installation, arrival, g_hash_table_lookup(by_file, arrival->file));
    const char *python = run->trace->version ? run->trace->version : "";
    g_autofree char *release = g_strndup(python, strcspn(python, " "));
    texts_set(places_versions(places), STANDARD_LIBRARY, release);
    return places;
}

Places *origins_of(Subject *subject)
{
    if (!subject->places)
        subject->places = find(subject->seen);
    return subject->places;
}
