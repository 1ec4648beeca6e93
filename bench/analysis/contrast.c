#include "contrast.h"

/* Series can be combined only if they are of one kind and one scenario. */
typedef enum {
    ROUNDS_OF_SAMPLES,
    ROUNDS_OF_SIMULATION,
    ROUNDS_OF_PROFILE,
} RoundsKind;

typedef struct {
    const Arm *arm;
    const GArray *values; /* a profile's may be shorter than `count` */
    gsize count;
    RoundsKind kind;
    double sign;
    gboolean is_divisor;
} Term;

static const GArray *module_times(const Profile *profile, const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, ":", 2);
    const ProfilePart *part = words[0] ? named_list_find(profile->modules, words[0]) : nullptr;
    if (part && words[1])
        part = named_list_find(part->steps, words[1]);
    return part ? part->ns : nullptr;
}

static const GArray *profile_times(const Profile *profile, const char *name)
{
    if (g_str_equal(name, "plain_ns"))
        return profile->plain_ns;
    if (g_str_equal(name, "probed_ns"))
        return profile->probed_ns;
    if (g_str_equal(name, "outside_modules_ns"))
        return profile->outside_modules_ns;
    if (g_str_has_prefix(name, "module:"))
        return module_times(profile, name + strlen("module:"));
    if (!g_str_has_prefix(name, "phase:"))
        return nullptr;
    const ProfilePart *phase = named_list_find(profile->phases, name + strlen("phase:"));
    return phase ? phase->ns : nullptr;
}

static gboolean find_values(Term *term, const char *name, GError **error)
{
    const Series *series = arm_series(term->arm, name);
    const Profile *profile = term->arm->profile;
    if (series) {
        term->values = series->values;
        term->count = series->values->len;
        term->kind = g_str_equal(name, METRIC_SIMULATED) ? ROUNDS_OF_SIMULATION : ROUNDS_OF_SAMPLES;
    } else if (profile) {
        term->values = profile_times(profile, name);
        term->count = MIN(profile->plain_ns->len, profile->probed_ns->len);
        term->kind = ROUNDS_OF_PROFILE;
    }
    if (!term->values || !term->count)
        return FAIL(error, "the arm %s has no %s", term->arm->name, name);
    return TRUE;
}

/* `word` is nullptr at the end of the expression. */
static gboolean read_term(const Result *result, const char *word, Term *term, GError **error)
{
    if (!word)
        return FAIL(error, "it ends where an arm such as @1 should follow");
    g_auto(GStrv) parts = g_strsplit(word, ":", 2);
    guint64 position = 0;
    if (word[0] == '@')
        g_ascii_string_to_unsigned(parts[0] + 1, 10, 1, result->arms->len, &position, nullptr);
    if (!position)
        return FAIL(error, "'%s' is not one of the arms @1 to @%u", word, result->arms->len);
    term->arm = result->arms->pdata[position - 1];
    return find_values(term, parts[1] ? parts[1] : METRIC_WALL, error);
}

static gboolean read_terms(const Result *result, char **word, GArray *terms, GError **error)
{
    gboolean is_divisor = FALSE;
    gboolean starts_sum = TRUE;
    do {
        if (!starts_sum && !is_divisor && g_str_equal(*word, "over")) {
            is_divisor = TRUE;
            starts_sum = TRUE;
            word++;
        }
        gboolean is_minus = g_strcmp0(*word, "-") == 0;
        gboolean is_plus = g_strcmp0(*word, "+") == 0;
        if (is_minus || is_plus)
            word++;
        else if (!starts_sum)
            return FAIL(error, "'%s' should follow a + or a -", *word);
        Term term = {.sign = is_minus ? -1 : 1, .is_divisor = is_divisor};
        if (!read_term(result, *word, &term, error))
            return FALSE;
        g_array_append_val(terms, term);
        starts_sum = FALSE;
    } while (*++word);
    return TRUE;
}

static gboolean count_shared_rounds(const Result *result, const GArray *terms, gsize *count,
                                    GError **error)
{
    const Term *first = &g_array_index(terms, Term, 0);
    *count = first->count;
    for (guint i = 1; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        gboolean are_paired = result->paired || term->arm == first->arm;
        gboolean same_scenario = g_strcmp0(term->arm->scenario, first->arm->scenario) == 0;
        if (!are_paired || !same_scenario || term->kind != first->kind)
            return FAIL(error, "its terms 1 and %u were not measured in the same rounds", i + 1);
        *count = MIN(*count, term->count);
    }
    return TRUE;
}

static double value_in_round(const GArray *terms, gsize round)
{
    double sum = 0, divisor = 0;
    gboolean is_quotient = FALSE;
    for (guint i = 0; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        double value = term->sign * (double)times_at(term->values, round);
        if (term->is_divisor) {
            divisor += value;
            is_quotient = TRUE;
        } else {
            sum += value;
        }
    }
    if (!is_quotient)
        return sum;
    /* As in any other ratio, zero on both sides is no change. */
    return sum == divisor ? 1 : sum / divisor;
}

gboolean contrast_estimate(const Result *result, Contrast *contrast, GError **error)
{
    g_auto(GStrv) words = nullptr;
    if (!g_shell_parse_argv(contrast->expression, nullptr, &words, nullptr))
        return FAIL(error, "it is empty, or a quotation mark is not closed");
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(Term));
    if (!read_terms(result, words, terms, error))
        return FALSE;
    gsize count;
    if (!count_shared_rounds(result, terms, &count, error))
        return FALSE;
    g_autofree double *values = g_new(double, count);
    for (gsize round = 0; round < count; round++)
        values[round] = value_in_round(terms, round);
    contrast->median = estimate_median(values, count, contrast->alpha);
    return TRUE;
}
