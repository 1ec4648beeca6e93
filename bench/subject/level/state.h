/* Files that one subject writes and another consults, such as a cache in the home folder. Taking
 * turns, each would find the other's state, which none of its users does. */
#pragma once

#include "../subject.h"

/* Gives each subject a mirror of the home, XDG or temporary folder that holds such a file: a folder
 * of links in which only those files are its own.  Sets `isolated` if there was any. */
gboolean state_isolate(GPtrArray *subjects, gboolean *isolated, GError **error);

/* Refuses subjects that still leave different contents in a file that the other reads. */
gboolean state_check(GPtrArray *subjects, GError **error);
