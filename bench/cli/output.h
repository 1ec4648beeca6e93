/* Where a result is saved. It appears whole or not at all. */
#pragma once

#include "../result/result.h"

/* Call before measuring. `path` is what -o gave, or nullptr for a new file under results/. */
gboolean output_check(const char *path, GError **error);
/* Says on stderr where the result went. If it cannot go there, it is put in the temporary folder
 * where possible, and the error says so. */
gboolean output_save(const Result *result, const char *path, GError **error);
