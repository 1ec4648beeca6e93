#include "stale.h"

#include "../../paths.h"
#include "../tree.h"
#include "git.h"

static guint readings(const Footprint *footprint, const Side *side, const char *file)
{
    g_autofree char *path = side_path(side, file);
    return footprint_readings(footprint, path);
}

static gboolean is_cpython(const Seed *seed)
{
    return footprint_find_named(seed->from->build, "pybuilddir.txt", USE_WRITTEN) != nullptr;
}

/* CPython's build runs its scripts on the interpreter that it has just made, which imports from
 * Lib. Two of those modules shape its products. */
static gboolean only_ran_scripts(const Seed *seed, const char *file)
{
    g_autofree char *theirs = side_path(seed->from, file);
    return g_regex_match_simple("^Lib/(?!sysconfig|distutils)", file, G_REGEX_RAW, 0) &&
           footprint_has(seed->from->build, theirs, USE_COMPILED) && is_cpython(seed);
}

/* Meson keeps a default that it has once read. */
static gboolean holds_defaults(const char *file)
{
    return g_regex_match_simple("^meson[._]", path_name(file), G_REGEX_RAW, 0);
}

char *stale_by_steering(const Seed *seed, const Side *side, const Footprint *idle)
{
    FOR_EACH (const char, file, seed->edited)
        if (holds_defaults(file) || (readings(idle, side, file) && !only_ran_scripts(seed, file)))
            return g_strdup_printf("%s steers the build", file);
    return nullptr;
}

/* A rule then lacks a dependency, or a stamp has kept a step from running again. */
static gboolean is_read_less(const Seed *seed, const Side *side, const char *file)
{
    return readings(side->build, side, file) < readings(seed->from->build, seed->from, file);
}

/* Such as a generated Makefile; not a program, nor a record of what depends on what. */
static gboolean may_hold_settings(const char *path)
{
    g_autoptr(GBytes) content = file_bytes(path);
    gsize size = 0;
    const char *text = content ? g_bytes_get_data(content, &size) : nullptr;
    return !(size && memchr(text, 0, size)) &&
           !g_regex_match_simple("\\.(d|Po|Plo|ninja_log)$", path, G_REGEX_RAW, 0);
}

static gboolean product_differs(const Seed *seed, const Side *side, const char *file)
{
    g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
    if (!footprint_has(side->build, ours, USE_WRITTEN) || path_is_bytecode(file))
        return FALSE;
    g_autoptr(GBytes) before = file_bytes_replacing(theirs, seed->from->parent, side->parent);
    g_autoptr(GBytes) now = file_bytes(ours);
    return before && now && !g_bytes_equal(before, now);
}

/* The script that writes deepfreeze.c first scans every C file for names, its old output too. */
static gboolean builds_on_old_content(const Seed *seed, const Side *side, const char *file)
{
    g_autofree char *path = side_path(side, file);
    return footprint_has(side->build, path, USE_UPDATED) &&
           !(g_str_equal(file, "Python/deepfreeze/deepfreeze.c") && is_cpython(seed));
}

static char *stale_by_product(const Seed *seed, const Side *side, const Footprint *idle,
                              const char *file)
{
    g_autofree char *path = side_path(side, file);
    gboolean is_overlooked = is_read_less(seed, side, file);
    gboolean is_updated = builds_on_old_content(seed, side, file);
    if (!(is_overlooked || is_updated || readings(idle, side, file)) ||
        !product_differs(seed, side, file))
        return nullptr;
    if (is_overlooked)
        return g_strdup_printf("not all that reads %s was redone", file);
    if (is_updated)
        return g_strdup_printf("%s may keep some of its old content", file);
    return may_hold_settings(path) ? g_strdup_printf("%s steers the build", file) : nullptr;
}

/* What a step made from a file that has changed must be made again. */
static char *stale_by_step(const Seed *seed, const Side *side, const BuildStep *step)
{
    const char *left = seed_output_left(side, step);
    if (!left)
        return nullptr;
    FOR_EACH (const char, file, seed->edited)
        if (g_hash_table_contains(step->inputs, file) && !only_ran_scripts(seed, file))
            return g_strdup_printf("%s was not made again from %s", left, file);
    g_autoptr(GPtrArray) inputs = string_set_sorted(step->inputs);
    FOR_EACH (const char, file, inputs)
        if (product_differs(seed, side, file))
            return g_strdup_printf("%s was not made again from %s", left, file);
    return nullptr;
}

static gboolean may_have_old_version(const Seed *seed, const Side *side)
{
    if (!footprint_find_named(seed->from->build, "git", USE_EXECUTED) ||
        footprint_find_named(side->build, "git", USE_EXECUTED))
        return FALSE;
    const char *question[] = {"describe", "--tags", "--abbrev=0", nullptr};
    g_autofree char *before = git_ask(seed->from->root, question, nullptr);
    g_autofree char *now = git_ask(side->root, question, nullptr);
    return g_strcmp0(before, now) != 0;
}

char *stale_after_build(const Seed *seed, const Side *side, const Footprint *idle)
{
    FOR_EACH (const char, file, seed->edited)
        if (is_read_less(seed, side, file) && !only_ran_scripts(seed, file))
            return g_strdup_printf("not all that reads %s was redone", file);
    g_autoptr(GPtrArray) written = footprint_paths(side->build, USE_WRITTEN);
    FOR_EACH (const char, path, written) {
        const char *file = path_under(path, side->root);
        char *reason = file ? stale_by_product(seed, side, idle, file) : nullptr;
        if (reason)
            return reason;
    }
    FOR_EACH (const BuildStep, step, seed->from->steps) {
        char *reason = stale_by_step(seed, side, step);
        if (reason)
            return reason;
    }
    return may_have_old_version(seed, side) ? g_strdup("git was not asked for the new tag")
                                            : nullptr;
}
