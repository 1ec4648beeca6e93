/* Where startbench's own files are. */
#pragma once

#include "../common.h"

/* A file or folder that is installed beside the executable. Free it. */
char *own_file(const char *name);

/* Another name for `path`, if it needs one, that LD_PRELOAD can hold: no space and no colon.
 * It is valid while this process lives. Free it. */
char *loader_path(const char *path);

/* The probe, by a name that LD_PRELOAD can hold. */
const char *probe_library();
