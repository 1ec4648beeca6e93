#include "pairs.h"

#include "../../analysis/check.h"
#include "../../launcher/interrupt.h"
#include "../../subject/cache.h"
#include "../../subject/tree.h"
#include "../gate.h"

enum {
    GLANCE_BUDGET_S = 30,
    LEAST_GLANCE_ROUNDS = 6,
};

struct Pairs {
    Bench *bench;
    const Commands *commands;
    char *entry;   /* of the cache, which holds the journal */
    char *journal; /* a folder, with a file for each measurement: a result, or why there is none */
    GHashTable *attempts;          /* how often each was asked for */
    double last_s, seconds_on_new; /* that the last measurement took, and all that were new */
};

typedef gboolean (*Experiment)(Bench *, const Commands *, Result *, GError **);

Pairs *pairs_new(Bench *bench, const Commands *commands, const char *search, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *options = g_strjoinv("\n", (char **)commands->invocation);
    g_autoptr(GRegex) budget = g_regex_new("\n--(budget\n.*|output\n.*|json)$",
                                           G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autofree char *lasting = g_regex_replace_literal(budget, options, -1, 0, "", 0, nullptr);
    g_autofree char *inputs =
        g_strjoin("\n", "bisect", STARTBENCH_VERSION, search, here, lasting, commands->texts[0],
                  commands->build ? commands->build : "", g_getenv("PATH"), nullptr);
    g_autofree char *entry = cache_acquire(error) ? cache_claim(inputs, error) : nullptr;
    if (!entry)
        return nullptr;
    Pairs pairs = {
        .bench = bench,
        .commands = commands,
        .entry = g_strdup(entry),
        .journal = g_build_filename(entry, "journal", nullptr),
        .attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    return g_memdup2(&pairs, sizeof pairs);
}

void pairs_free(Pairs *pairs)
{
    g_hash_table_unref(pairs->attempts);
    g_free(pairs->entry);
    g_free(pairs->journal);
    g_free(pairs);
}

void pairs_forget(const Pairs *pairs)
{
    tree_remove(pairs->journal);
}

static gboolean glance_run(Bench *bench, const Commands *commands, Result *result, GError **error)
{
    g_autoptr(GPtrArray) subjects = commands_prepare(commands, &bench->settings, result, error);
    StoppingRule rule = {.budget_s = GLANCE_BUDGET_S,
                         .least_rounds = LEAST_GLANCE_ROUNDS,
                         .is_settled = glance_is_settled};
    Measurement measurement = {
        .rule = settings_apply(&bench->settings, rule),
        .may_share = TRUE,
        .has_shared_enough = shared_glance_is_settled,
    };
    return subjects && bench_measure(bench, result, subjects, &measurement, error);
}

static Result *measure(Pairs *pairs, Experiment experiment, const char *old, const char *new,
                       double limit, GError **error)
{
    Commands commands = *pairs->commands;
    commands.base = old;
    commands.head = new;
    g_autoptr(Result) result = result_new();
    result_set_gate(result, METRIC_WALL, limit);
    result->one_sided = TRUE;
    g_autoptr(GTimer) timer = g_timer_new();
    gboolean ran = experiment(pairs->bench, &commands, result, error);
    pairs->last_s = g_timer_elapsed(timer, nullptr);
    cache_unclaim_all_but(pairs->entry);
    if (!ran)
        return nullptr;
    const Arm *failed = result_first_failure(result);
    if (failed || interrupt_signal()) {
        (void)FAIL(error, "%s", failed ? failed->reason : "interrupted");
        return nullptr;
    }
    return g_steal_pointer(&result);
}

/* Free it. */
static char *journal_file(Pairs *pairs, const char *kind, const char *old, const char *new)
{
    char *name = g_strjoin("-", kind, old, new, nullptr);
    guint attempt = GPOINTER_TO_UINT(g_hash_table_lookup(pairs->attempts, name)) + 1;
    char *file = g_strdup_printf("%s/%s-%u", pairs->journal, name, attempt);
    g_hash_table_insert(pairs->attempts, name, GUINT_TO_POINTER(attempt));
    return file;
}

/* A journal that cannot be written costs only the chance to go on later. */
static void record(Pairs *pairs, const char *file, const char *text)
{
    pairs->seconds_on_new += pairs->last_s;
    g_autofree char *folder = g_path_get_dirname(file);
    g_mkdir_with_parents(folder, 0777);
    g_file_set_contents(file, text, -1, nullptr);
}

static void record_result(Pairs *pairs, const char *file, const Result *result)
{
    g_autofree char *text = result_to_text(result);
    record(pairs, file, text);
}

gboolean pairs_glance(Pairs *pairs, const char *old, const char *new, double size, Glance *glance,
                      GError **error)
{
    g_autofree char *file = journal_file(pairs, "glance", old, new);
    g_autofree char *failure = g_strconcat(file, ".failed", nullptr);
    g_autofree char *reason = file_text(failure);
    g_autoptr(Result) result = result_read(file, nullptr);
    g_autoptr(GError) problem = nullptr;
    if (!*reason && !result) {
        result = measure(pairs, glance_run, old, new, size, &problem);
        if (result)
            record_result(pairs, file, result);
    }
    if (result) {
        *glance = glance_of(result);
        return TRUE;
    }
    if (problem) {
        /* Only here can what a build or a program printed be shown. */
        g_auto(GStrv) lines = g_strsplit(problem->message, "\n", -1);
        for (char **line = lines; *line && pairs->bench->settings.announce; line++)
            pairs->bench->settings.announce(*line);
        g_free(reason);
        reason = g_strndup(problem->message, strcspn(problem->message, "\n"));
        if (!interrupt_signal())
            record(pairs, failure, reason);
    }
    return FAIL(error, "%s", reason);
}

Result *pairs_gate(Pairs *pairs, const char *old, const char *new, double limit, GError **error)
{
    g_autofree char *file = journal_file(pairs, "gate", old, new);
    Result *result = measure(pairs, gate_run, old, new, limit, error);
    if (!g_file_test(file, G_FILE_TEST_EXISTS) && !interrupt_signal())
        record(pairs, file, "");
    return result;
}

static gboolean agree(const Result *one, const Result *other)
{
    Estimate first = gated_ratio(one), second = gated_ratio(other);
    return first.low <= second.high && second.low <= first.high &&
           check_verdict(one) == check_verdict(other);
}

Result *pairs_gate_ends(Pairs *pairs, const char *old, const char *new, double limit,
                        Result **earlier, GError **error)
{
    g_autofree char *file = journal_file(pairs, "ends", old, new);
    g_autoptr(Result) recorded = result_read(file, nullptr);
    Result *result = measure(pairs, gate_run, old, new, limit, error);
    if (result && recorded && agree(result, recorded)) {
        *earlier = g_steal_pointer(&recorded);
    } else if (result) {
        pairs_forget(pairs);
        record_result(pairs, file, result);
    }
    return result;
}

double pairs_seconds_on_new(const Pairs *pairs)
{
    return pairs->seconds_on_new;
}
