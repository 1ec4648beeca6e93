/* A file that the program makes for itself (derived.h) is a cache, which each side must make anew,
 * or the user's own settings or data, which both must keep. What the sides make of it tells which.
 */
#pragma once

#include "../subject.h"

/* Gives each subject its own of every such file that depends on the subject, and then sets
 * `remade`. It is an error if that cannot be told or done. */
gboolean remake_derived_files(GPtrArray *subjects, gboolean *remade, GError **error);
