#include "read.h"

static gboolean read_culprit(json_t *object, Bisection *bisection, GError **error)
{
    json_t *gate = json_object_get(object, "result");
    Culprit culprit = {
        .commit = (char *)json_text_at(object, "commit"),
        .subject = (char *)json_text_at(object, "subject"),
        .before = (char *)json_text_at(object, "before"),
        .merged_by = (char *)json_text_at(object, "merged_by"),
        .skipped = json_integer_value(json_object_get(object, "skipped_between")),
    };
    if (!culprit.commit || !culprit.before || json_object_get(gate, "bisection"))
        return FAIL(error, "a culprit needs its commit, the one before it, and a plain result");
    culprit.result = result_from_json(gate, error);
    if (!culprit.result) {
        g_prefix_error(error, "a culprit's result: ");
        return FALSE;
    }
    bisection_add_culprit(bisection, culprit);
    return TRUE;
}

gboolean read_bisection(json_t *object, Result *result, GError **error)
{
    if (!object)
        return TRUE;
    const char *good = json_text_at(object, "good"), *bad = json_text_at(object, "bad");
    json_t *culprits = json_object_get(object, "culprits"), *each;
    if (!good || !bad || !json_is_array(culprits) ||
        !json_is_boolean(json_object_get(object, "finished")))
        return FAIL(error, "\"bisection\" needs \"good\", \"bad\", \"finished\" and \"culprits\"");
    Bisection *bisection = result->bisection = bisection_new(good, bad);
    bisection->commits = json_integer_value(json_object_get(object, "commits"));
    bisection->comparisons = json_integer_value(json_object_get(object, "comparisons"));
    bisection->is_finished = json_is_true(json_object_get(object, "finished"));
    bisection->has_creep = json_is_true(json_object_get(object, "creep"));
    const char *commit;
    json_object_foreach (json_object_get(object, "skipped"), commit, each)
        bisection_add_skipped(bisection, commit,
                              json_is_string(each) ? json_string_value(each) : "");
    size_t index;
    json_array_foreach (culprits, index, each)
        if (!read_culprit(each, bisection, error))
            return FALSE;
    return TRUE;
}
