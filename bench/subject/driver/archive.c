#include "archive.h"

#include "../../paths.h"

/* Free it. */
static char *package_of(const char *module)
{
    return g_strndup(module, strcspn(module, "."));
}

/* nullptr if the standard library has no such source. Free it. */
static char *standard_file(const Interpreter *python, const char *module)
{
    g_autofree char *stem = g_strdelimit(g_strdup(module), ".", '/');
    g_autofree char *package = g_strdup_printf("%s/%s/__init__.py", python->stdlib, stem);
    if (g_file_test(package, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&package);
    g_autofree char *lone = g_strdup_printf("%s/%s.py", python->stdlib, stem);
    return g_file_test(lone, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&lone) : nullptr;
}

static gboolean is_standard(const Driver *driver, const char *package)
{
    g_autofree char *file = standard_file(driver->cell->python, package);
    return file != nullptr;
}

/* FALSE if none of it was in the archive. */
static gboolean leave_on_disk(Driver *driver, const char *package)
{
    gboolean moved = FALSE;
    FOR_EACH (PlacedModule, module, driver->modules) {
        g_autofree char *its_package = package_of(module->name);
        if (module->place == PLACE_ZIP && g_str_equal(its_package, package)) {
            module->place = PLACE_PYC;
            moved = TRUE;
        }
    }
    if (moved)
        g_hash_table_add(driver->left_on_disk, g_strdup(package));
    return moved;
}

/* The innermost package of the traceback that is in the archive and not standard. */
static gboolean leave_out_culprit(Driver *driver, const GString *errors)
{
    g_autofree char *culprit = nullptr;
    const char *innermost = nullptr;
    FOR_EACH (const PlacedModule, module, driver->modules) {
        g_autofree char *package = package_of(module->name);
        if (module->place != PLACE_ZIP || is_standard(driver, package))
            continue;
        g_autofree char *frame = g_strdup_printf("\"%s\"", module->file);
        const char *at = g_strrstr(errors->str, frame);
        if (at && (!innermost || at > innermost)) {
            innermost = at;
            g_free(culprit);
            culprit = g_steal_pointer(&package);
        }
    }
    return culprit && leave_on_disk(driver, culprit);
}

static gboolean adapt_to_compile(Driver *driver, const Arrival *arrival)
{
    g_autofree char *package = package_of(arrival->name);
    /* The program has put a folder ahead of the archive. */
    if (!is_standard(driver, package))
        return g_str_has_suffix(arrival->file, ".py") && leave_on_disk(driver, package);
    g_autofree char *file = standard_file(driver->cell->python, arrival->name);
    if (!file || placement_has(driver->modules, arrival->name))
        return FALSE;
    placement_add(driver->modules, arrival->name, file, PLACE_ZIP);
    return TRUE;
}

gboolean archive_adapt(Driver *driver, const Observation *trial)
{
    if (trial->failure)
        return leave_out_culprit(driver, trial->errors);
    if (!trial->trace)
        return FALSE;
    gboolean changed = FALSE;
    FOR_EACH (const Arrival, arrival, trial->trace->arrivals) {
        gboolean was_compiled = !arrival->in_child && g_str_equal(arrival->how, "source");
        if (was_compiled && adapt_to_compile(driver, arrival))
            changed = TRUE;
    }
    return changed;
}

void archive_report(const Driver *driver, Result *result)
{
    g_autoptr(GPtrArray) packages = string_set_sorted(driver->left_on_disk);
    if (!packages->len)
        return;
    g_autofree char *names = name_some(packages, packages->len);
    result_add_finding(result, FINDING_LEFT_ON_DISK, driver->strategy->name, names);
}
