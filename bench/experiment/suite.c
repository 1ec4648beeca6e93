#include "suite.h"

#include "../launcher/interrupt.h"
#include "../subject/cache.h"
#include "gate.h"

static void announce(const Bench *bench, const char *command, guint index, guint count)
{
    g_autofree char *step = g_strdup_printf("checking %u of %u: %s", index + 1, count, command);
    if (bench->settings.announce)
        bench->settings.announce(step);
}

static gboolean all_have(const GPtrArray *parts, const Finding *finding)
{
    FOR_EACH (const Result, part, parts)
        if (!g_ptr_array_find_with_equal_func(part->findings, finding, (GEqualFunc)finding_equal,
                                              nullptr))
            return FALSE;
    return TRUE;
}

/* A note that does not hold for every command says which it is about. */
static void take_findings(Result *result, const GPtrArray *parts, guint index, const char *command)
{
    FOR_EACH (const Finding, finding, ((const Result *)parts->pdata[index])->findings) {
        g_autofree char *sentence = finding_sentence(finding);
        if (all_have(parts, finding))
            result_add_finding(result, FINDING_TEXT, sentence);
        else
            result_add_finding(result, FINDING_OF_COMMAND, command, sentence);
    }
}

static void take_parts(Result *result, const GPtrArray *parts, const Commands *commands)
{
    for (guint i = 0; i < parts->len; i++) {
        Result *part = parts->pdata[i];
        FOR_EACH (Arm, arm, part->arms)
            arm->group = i;
        result_take_arms(result, part);
        take_findings(result, parts, i, commands->texts[i]);
        FOR_EACH (const NamedText, label, part->labels->items)
            texts_set(result->labels, label->name, label->text);
    }
}

/* Free it. */
static Result *refused(const char *command, const GError *problem)
{
    Result *result = result_new();
    arm_set_aside(result_add_arm(result, command), ARM_FAILED, problem->message);
    return result;
}

gboolean suite_run(Bench *bench, const Commands *commands, Result *result, GError **error)
{
    result->gated_commands = g_strv_length((char **)commands->texts);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (guint i = 0; i < result->gated_commands && !interrupt_signal(); i++) {
        const char *texts[] = {commands->texts[i], nullptr};
        Commands one = *commands;
        one.texts = texts;
        announce(bench, texts[0], i, result->gated_commands);
        g_autoptr(Result) part = result_new();
        result_copy_gates(part, result);
        g_autoptr(GError) problem = nullptr;
        if (gate_run(bench, &one, part, &problem))
            g_ptr_array_add(parts, g_steal_pointer(&part));
        else if (!interrupt_signal())
            g_ptr_array_add(parts, refused(texts[0], problem));
        /* The next command then runs in the same copies, and builds nothing. */
        cache_unclaim_all_but(nullptr);
    }
    take_parts(result, parts, commands);
    bench_describe(bench, result);
    return TRUE;
}
