#include "write.h"

json_t *culprit_texts_to_json(const Culprit *culprit)
{
    json_t *object = json_object();
    json_set_text(object, "commit", culprit->commit);
    json_set_text(object, "subject", culprit->subject);
    json_set_text(object, "before", culprit->before);
    json_set_text(object, "merged_by", culprit->merged_by);
    if (culprit->skipped)
        json_set_integer(object, "skipped_between", culprit->skipped);
    return object;
}

json_t *bisection_facts_to_json(const Bisection *bisection)
{
    json_t *object = json_object(), *skipped = json_object();
    json_set_text(object, "good", bisection->good);
    json_set_text(object, "bad", bisection->bad);
    json_set_integer(object, "commits", bisection->commits);
    json_set_integer(object, "comparisons", bisection->comparisons);
    json_set_boolean(object, "finished", bisection->is_finished);
    json_set_boolean(object, "creep", bisection->has_creep);
    FOR_EACH (const Skipped, each, bisection->skipped)
        json_set_text(skipped, each->commit, each->reason);
    json_object_set_new(object, "skipped", skipped);
    return object;
}

json_t *bisection_to_json(const Bisection *bisection)
{
    json_t *object = bisection_facts_to_json(bisection), *culprits = json_array();
    FOR_EACH (const Culprit, culprit, bisection->culprits) {
        json_t *entry = culprit_texts_to_json(culprit);
        json_object_set_new(entry, "result", result_to_json(culprit->result));
        json_array_append_new(culprits, entry);
    }
    json_object_set_new(object, "culprits", culprits);
    return object;
}
