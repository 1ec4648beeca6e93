/* A command's own version of the user's home, XDG or temporary folder: a folder of links to what
 * the real one holds, in which only some files are the command's own. */
#pragma once

#include "../../launcher/launch.h"

typedef enum {
    MIRROR_WITH_COPY,
    MIRROR_WITHOUT_FILE, /* so that the command has to make its own */
} Mirroring;

/* If one of those folders holds the file or folder, makes it the launch's own and sets `isolated`.
 */
gboolean mirror_file(Launch *launch, const char *path, Mirroring mirroring, gboolean *isolated,
                     GError **error);
/* A copy of the launch that has copies of its mirrors, so that changing them leaves the first's
 * alone. Free it. */
Launch *mirror_clone(const Launch *launch, GError **error);
/* Gives the launch's own copies of these files the contents that the user's have. */
gboolean mirror_restore(const Launch *launch, const GPtrArray *paths, GError **error);
