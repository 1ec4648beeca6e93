/* Asks git about the user's repository, which is only ever read, and makes repositories that
 * answer for copies of it. */
#pragma once

#include "../../launcher/launch.h"

/* Runs git in `folder`, and returns its output without the last newline. Free it. */
char *git_ask(const char *folder, const char *const *arguments, GError **error);
/* The same for output that is a list with a NUL after each item. Unref it. */
GPtrArray *git_list(const char *folder, const char *const *arguments, GError **error);
/* The tracked files of the working tree that differ from the commit's. Unref it. */
GPtrArray *git_list_differing(const char *top, const char *commit, GError **error);

/* The top of the working tree that holds the current folder. Free it. */
char *git_find_top(GError **error);
/* The full hash. Free it. */
char *git_find_commit(const char *top, const char *revision, GError **error);

/* Removes what a git hook sets, which would lead git from any folder to the user's repository. */
void git_forget_hook_variables(Launch *launch);

/* These make `copy` a repository that borrows the objects, refs and settings of the one at `top`,
 * so that git describe and its like work there. */

/* At `commit`, whose files it checks out or brings up to date. Submodules are left empty. */
gboolean git_copy_commit(const char *top, const char *commit, const char *copy, GError **error);
/* With the HEAD and index of `top`, for files that have been copied already. It adds those that a
 * sparse checkout leaves out. */
gboolean git_copy_state(const char *top, const char *copy, GError **error);
/* Until this has read all of those files, git takes each for changed, and is slow. */
void git_refresh_index(const char *copy);
