/* The user's working tree, and copies of it and of its revisions. Paths in its lists are relative
 * to `top`. */
#pragma once

#include "../../common.h"

typedef struct {
    char *top;
    char *here;                 /* the current folder, relative to `top`; "" at the top */
    char *cache;                /* startbench's own folder, which may lie inside */
    GHashTable *files;          /* tracked, or untracked and not ignored; submodules' too */
    GPtrArray *unvouched;       /* those of them that git diff does not look at */
    GPtrArray *nested;          /* the folders of submodules and other repositories inside */
    GPtrArray *modules;         /* ignored files that Python could import */
    GHashTable *is_environment; /* by folder, as far as has been asked */
} Checkout;

Checkout *checkout_open(const char *cache, GError **error);
void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

/* The part of an absolute path below `top`, if the file is the project's own. nullptr for one
 * outside, in a venv that is kept inside, or in the cache. */
const char *checkout_own_path(const Checkout *checkout, const char *path);

/* The files that may differ from the commit's. Unref it. */
GHashTable *checkout_possibly_edited(const Checkout *checkout, const char *commit, GError **error);

/* These fill the folder `root`, or make an earlier copy there the same as a new one. They return
 * the set of its files. Unref it. */
GHashTable *checkout_copy_working_tree(const Checkout *checkout, const char *root, GError **error);
/* Adds to `absent` the folder of each submodule that the working tree has no repository for. */
GHashTable *checkout_copy_commit(const Checkout *checkout, const char *commit, const char *root,
                                 GPtrArray *absent, GError **error);

/* Copies one file or folder of the working tree to the same place under `root`. */
gboolean checkout_copy_path(const Checkout *checkout, const char *path, const char *root,
                            GError **error);
