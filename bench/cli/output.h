/* Where a result is saved. It appears whole or not at all. */
#pragma once

#include "../result/result.h"

/* Call before measuring. `path` is what -o gave, or nullptr for a new file under results/. */
gboolean output_check(const char *path, GError **error);
/* Says on stderr where the result went. If it cannot go there, it is put in the temporary folder
 * where possible, and the error says so. */
gboolean output_save(const Result *result, const char *path, GError **error);

/* The same two for another file, which `option` names. */
gboolean output_check_file(const char *option, const char *path, GError **error);
gboolean output_replace(const char *path, const char *text, GError **error);
