#include "pitfalls.h"

#include "../paths.h"

/* nullptr for a subject that failed or ran no Python. */
static const Trace *trace_of(const Subject *subject)
{
    return subject_is_ok(subject) && subject->seen ? subject->seen->trace : nullptr;
}

/* Free it. */
static char *name_of(const Subject *subject)
{
    const Arm *arm = subject->arm;
    return arm->python ? g_strdup(arm->python) : g_strdup_printf("'%s'", arm->name);
}

static gboolean has_phase(const Trace *trace, const char *name)
{
    FOR_EACH (const TracePhase, phase, trace->phases)
        if (g_str_equal(phase->name, name))
            return TRUE;
    return FALSE;
}

static gboolean all_have_phase(const GPtrArray *subjects, const char *name)
{
    FOR_EACH (const Subject, subject, subjects)
        if (trace_of(subject) && !has_phase(trace_of(subject), name))
            return FALSE;
    return TRUE;
}

void pitfalls_of_pth_files(const GPtrArray *subjects, Result *result)
{
    g_autoptr(GPtrArray) lone = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Subject, subject, subjects) {
        const Trace *trace = trace_of(subject);
        if (!trace)
            continue;
        g_autofree char *who = name_of(subject);
        FOR_EACH (const TracePhase, phase, trace->phases)
            if (phase_is_pth(phase->name) && !all_have_phase(subjects, phase->name))
                g_ptr_array_add(lone, g_strdup_printf("%s (%s)", phase->name, who));
    }
    if (!lone->len)
        return;
    g_ptr_array_sort(lone, compare_strings);
    g_autofree char *files = name_some(lone, 5);
    result_add_finding(result, FINDING_UNEVEN_PTH_FILES, files);
}

Finding *pitfall_of_slow_build(const Interpreter *python)
{
    if (python->is_debug)
        return FINDING(FINDING_DEBUG_BUILD, python->label);
    if (python->pgo != FLAG_FALSE || !g_str_equal(python->implementation, "cpython"))
        return nullptr;
    g_autofree char *series = g_strdup_printf("3.%d", python->minor);
    return FINDING(FINDING_NO_PGO, python->label, series);
}

static const char *flag_word(Flag flag)
{
    if (flag == FLAG_UNKNOWN)
        return nullptr;
    return flag == FLAG_TRUE ? "on" : "off";
}

static void add_differences(GPtrArray *differences, const Interpreter *base,
                            const Interpreter *other)
{
    const struct {
        const char *key, *of_base, *of_other; /* a value is nullptr where it is not known */
    } traits[] = {
        {"pgo", flag_word(base->pgo), flag_word(other->pgo)},
        {"lto", flag_word(base->lto), flag_word(other->lto)},
        {"linkage", base->is_shared ? "shared" : "static", other->is_shared ? "shared" : "static"},
        {"debug", base->is_debug ? "on" : "off", other->is_debug ? "on" : "off"},
        {"compiler", base->compiler, other->compiler},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(traits); i++) {
        const char *of_base = traits[i].of_base, *of_other = traits[i].of_other;
        if (of_base && of_other && !g_str_equal(of_base, of_other))
            g_ptr_array_add(differences,
                            g_strdup_printf("%s is %s for %s and %s for %s", traits[i].key, of_base,
                                            base->name, of_other, other->name));
    }
}

void pitfalls_of_builds(const GPtrArray *pythons, Result *result)
{
    g_autoptr(GPtrArray) differences = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Interpreter, python, pythons)
        add_differences(differences, pythons->pdata[0], python);
    if (differences->len) {
        g_autofree char *listed = name_some(differences, 4);
        result_add_finding(result, FINDING_DIFFERENT_BUILDS, listed);
    }
    FOR_EACH (const Interpreter, python, pythons) {
        g_autoptr(Finding) slow = pitfall_of_slow_build(python);
        if (slow)
            result_add_finding_of(result, slow->code, (const char **)slow->values);
    }
}

/* A script's #! line can lead to a shim too. */
static gboolean starts_through_shim(const Subject *subject)
{
    if (subject->launch->file && path_has_folder(subject->launch->file, "shims"))
        return TRUE;
    g_autoptr(GPtrArray) executed = footprint_paths(subject->seen->footprint, USE_EXECUTED);
    FOR_EACH (const char, path, executed)
        if (path_has_folder(path, "shims") && g_str_has_prefix(path_name(path), "python"))
            return TRUE;
    return FALSE;
}

static void report_builds(const GPtrArray *subjects, Result *result)
{
    g_autoptr(GPtrArray) pythons = interpreters_new();
    FOR_EACH (const Subject, subject, subjects) {
        Interpreter *python = trace_of(subject) ? interpreter_of_run(subject->seen) : nullptr;
        if (!python)
            continue;
        python->name = name_of(subject);
        g_ptr_array_add(pythons, python);
    }
    pitfalls_of_builds(pythons, result);
}

void pitfalls_of_commands(const GPtrArray *subjects, Result *result)
{
    pitfalls_of_pth_files(subjects, result);
    g_autoptr(GHashTable) executables = string_set_new();
    FOR_EACH (const Subject, subject, subjects) {
        const Trace *trace = trace_of(subject);
        if (!trace || !trace->executable)
            continue;
        g_hash_table_add(executables, g_strdup(trace->executable));
        g_autofree char *who = name_of(subject);
        if (starts_through_shim(subject))
            result_add_finding(result, FINDING_SHIM, who, trace->invoked);
    }
    if (g_hash_table_size(executables) > 1)
        report_builds(subjects, result);
}
