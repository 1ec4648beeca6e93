/* --forbid: a gate without noise, on what the last watched run of a command loaded. */
#pragma once

#include "../subject/subject.h"

/* Whether each is a module's name, as an import statement would have it. `names` may be nullptr. */
gboolean forbid_check_names(const char *const *names, GError **error);

/* Sets the arm's `forbidden`, to no entries if the subject has failed. It is an error if the
 * command ran no Python whose imports could be seen. */
gboolean forbid_judge(Subject *subject, const char *const *names, GError **error);
