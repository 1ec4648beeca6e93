/* Files that git ignores. The base has no version of them, so one that the command reads could
 * hide the change: it must be made by --build, or vouched for with --share. */
#pragma once

#include "sides.h"

/* Before the builds: gives both sides the modules that only state a version, such as _version.py.
 */
gboolean ignored_copy_version_files(Sides *sides, GError **error);
/* After the builds: lends both sides the other ignored modules, so that a run shows which it needs.
 */
gboolean ignored_lend_modules(Sides *sides, GError **error);

/* Gives the sides what the last run of `side` missed and no change can affect: the user's own
 * dot-files, and what other commands have put in a cache folder. It also lends what is ignored in
 * each folder that the run listed. Sets `supplied` if there was any. */
gboolean ignored_supply(const Sides *sides, const Side *side, gboolean *supplied, GError **error);

/* Whether a file of the working tree is an ignored one that a change could have altered. */
gboolean ignored_could_hide_change(const Sides *sides, const char *file);
/* Refuses a side whose last run read any other, or looked for it. */
gboolean ignored_check(const Sides *sides, const Side *side, GError **error);
/* What the last run looked for in vain that the working tree has, for a message; or nullptr. */
char *ignored_missed(const Sides *sides, const Side *side);
