#include "strategy.h"

enum {
    NEWEST_KNOWN_LAYOUT = 15
};

const char *const place_names[PLACES] = {
    [PLACE_PYC] = "pyc",       [PLACE_SOURCE] = "source", [PLACE_ZIP] = "zip",
    [PLACE_FROZEN] = "frozen", [PLACE_STATIC] = "static", [PLACE_AS_STOCK] = "as stock",
};

/* Beside the import bootstrap, and without the few tiny modules that it froze for its own tests. */
static const char *const deep_frozen_by_3_12[] = {
    "abc",
    "codecs",
    "io",
    "os",
    "site",
    "stat",
    "_collections_abc",
    "_sitebuiltins",
    "genericpath",
    "ntpath",
    "posixpath",
    "importlib.util",
    "importlib.machinery",
    "runpy",
    nullptr,
};

static gboolean has_known_layout(const Interpreter *python, GError **error)
{
    if (python->minor < 11)
        return FAIL(error, "static code objects need 3.11 or later");
    gboolean is_free_threaded = strchr(python->abi, 't') != nullptr;
    if (is_free_threaded || python->is_debug || python->is_prerelease ||
        python->minor > NEWEST_KNOWN_LAYOUT)
        return FAIL(error, "the object layout of %s is not one that startbench knows",
                    python->label);
    return TRUE;
}

static gboolean has_lazy_imports(const Interpreter *python, GError **error)
{
    return python->minor >= 15 || FAIL(error, "lazy imports need 3.15 or later");
}

const char *const base_strategy_name = "pyc";

const Strategy strategy_table[] = {
    {.name = "stock", .is_default = TRUE},
    {
        .name = "source",
        .source = "source.c",
        .modules = PLACE_SOURCE,
        .bootstrap = PLACE_FROZEN,
        .is_default = TRUE,
    },
    {
        .name = "pyc",
        .source = "pyc.c",
        .modules = PLACE_PYC,
        .bootstrap = PLACE_FROZEN,
        .is_default = TRUE,
    },
    {
        .name = "frozen",
        .source = "frozen.c",
        .modules = PLACE_FROZEN,
        .bootstrap = PLACE_FROZEN,
        .is_default = TRUE,
    },
    {
        .name = "deepfreeze",
        .source = "deepfreeze.c",
        .modules = PLACE_STATIC,
        .bootstrap = PLACE_STATIC,
        .is_default = TRUE,
        .requires = has_known_layout,
    },
    {
        .name = "pyc-unchecked",
        .source = "pyc_unchecked.c",
        .modules = PLACE_PYC,
        .bootstrap = PLACE_FROZEN,
        .has_unchecked_pyc = TRUE,
    },
    {
        .name = "zip",
        .source = "zip.c",
        .modules = PLACE_ZIP,
        .bootstrap = PLACE_FROZEN,
    },
    {
        .name = "lazy",
        .source = "lazy.c",
        .modules = PLACE_AS_STOCK,
        .bootstrap = PLACE_AS_STOCK,
        .skips_modules = TRUE,
        .requires = has_lazy_imports,
    },
    /* The study's, which touch only the modules that CPython itself freezes (docs/study.md). */
    {
        .name = "frozen-core",
        .source = "frozen.c",
        .modules = PLACE_FROZEN,
        .bootstrap = PLACE_FROZEN,
        .is_core_only = TRUE,
    },
    {
        .name = "deepfreeze-core",
        .source = "deepfreeze.c",
        .modules = PLACE_STATIC,
        .bootstrap = PLACE_STATIC,
        .is_core_only = TRUE,
        .requires = has_known_layout,
    },
    {
        .name = "deepfreeze-all",
        .source = "deepfreeze.c",
        .modules = PLACE_STATIC,
        .bootstrap = PLACE_STATIC,
        .is_core_only = TRUE,
        .extra_modules = deep_frozen_by_3_12,
        .requires = has_known_layout,
    },
    {
        .name = "native",
        .source = "native.c",
        .modules = PLACE_AS_STOCK,
        .bootstrap = PLACE_AS_STOCK,
        .is_core_only = TRUE,
    },
    {0},
};

char *strategy_names_between(const char *separator)
{
    GString *names = g_string_new(nullptr);
    for (const Strategy *row = strategy_table; row->name; row++)
        if (!row->is_core_only)
            g_string_append_printf(names, "%s%s", names->len ? separator : "", row->name);
    return g_string_free(names, FALSE);
}

char *strategy_names()
{
    return strategy_names_between(" ");
}

static const Strategy *find(const char *typed, GError **error)
{
    g_autofree char *name = g_strstrip(g_ascii_strdown(typed, -1));
    for (const Strategy *row = strategy_table; row->name; row++)
        if (g_str_equal(row->name, name))
            return row;
    g_autofree char *offered = strategy_names_between(", ");
    (void)FAIL(error, "unknown strategy %s: choose from %s", name, offered);
    return nullptr;
}

GPtrArray *strategies_choose(const char *const *names, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (const char *const *name = names; name && *name; name++) {
        const Strategy *row = find(*name, error);
        if (!row)
            return nullptr;
        if (!g_ptr_array_find(chosen, row, nullptr))
            g_ptr_array_add(chosen, (gpointer)row);
    }
    if (chosen->len)
        return g_steal_pointer(&chosen);
    for (const Strategy *row = strategy_table; row->name; row++)
        if (row->is_default)
            g_ptr_array_add(chosen, (gpointer)row);
    return g_steal_pointer(&chosen);
}

gboolean strategy_check(const Strategy *strategy, const Interpreter *python, GError **error)
{
    if (!interpreter_is_observable(python))
        return FAIL(error, "drivers need CPython 3.10 or later, not %s", python->label);
    if (strategy->requires && !strategy->requires(python, error))
        return FALSE;
    if (python->obstacle)
        return FAIL(error, "%s", python->obstacle);
    return TRUE;
}

/* A libpython that lies beside a statically linked executable was compiled apart from it, and can
 * be several percent slower. */
Linkage linkage_choose(const GPtrArray *pythons)
{
    FOR_EACH (const Interpreter, python, pythons) {
        gboolean gets_drivers = interpreter_is_observable(python) && !python->obstacle;
        if (gets_drivers && !python->can_link)
            return LINKAGE_PRELOAD;
    }
    return LINKAGE_SHARED;
}
