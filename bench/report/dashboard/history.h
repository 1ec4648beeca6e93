/* Gathers results, in any order, into the page's data. Each leaves its trend points behind; only
 * the latest of each series is held whole, and at most MAX_DETAILS of those. */
#pragma once

#include "../../json.h"
#include "../../result/result.h"

enum {
    MAX_RESULTS = 50000,
    MAX_DETAILS = 32,
};

typedef struct History History;

History *history_new();
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Takes `result`. Of each path, only the base name is kept. */
void history_add(History *history, const char *path, Result *result);
/* `problem` is what result_read gave for `path`. */
void history_add_unreadable(History *history, const char *path, const GError *problem);
gboolean history_is_empty(const History *history);

/* {"results": [{"file", "created", "commit", "branch", "base_commit", "causes"}] as they were read,
 *  "phase_labels",
 *  "details": those of detail.h, newest first, each with "result", its index in "results",
 *  "details_left_out", "trends": those of trends.h, "unreadable": [{"file", "cause"}]}
 * Decref it. */
json_t *history_to_json(History *history);
