/* The writer's parts, for the dashboard and for its own files. result.h declares the writer.
 * Decref what they return. */
#pragma once

#include "../json.h"
#include "result.h"

/* write_provenance.c */

/* Every top-level key but format, version and arms. */
json_t *provenance_to_json(const Result *result);
json_t *host_to_json(const Host *host);
json_t *build_to_json(const Build *build);
/* An object of a list of NamedText. */
json_t *texts_to_json(const NamedList *texts);

/* write_profile.c */
json_t *profile_to_json(const Profile *profile);
/* A list of a GArray of gint64. */
json_t *integers_to_json(const GArray *values);

/* write_advice.c */
json_t *advice_to_json(const GPtrArray *list);
/* One, without its samples. */
json_t *advice_texts_to_json(const Advice *advice);

/* write_bisection.c */
json_t *bisection_to_json(const Bisection *bisection);
/* Without its culprits; and one of those without its result. */
json_t *bisection_facts_to_json(const Bisection *bisection);
json_t *culprit_texts_to_json(const Culprit *culprit);

/* write.c */
json_t *result_to_json(const Result *result);
/* write.c */
json_t *forbidden_to_json(const Forbidden *forbidden);
