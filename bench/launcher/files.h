/* Where startbench's own files are. */
#pragma once

#include "../common.h"

/* The folder that our wheel was installed into, such as a virtual environment or ~/.local, or
 * nullptr if this executable did not come from a wheel. Free it. */
char *wheel_prefix();

/* A file or folder that is installed beside the executable, or by a wheel in lib/startbench.
 * Free it. */
char *own_file(const char *name);

/* Another name for `path`, if it needs one, that LD_PRELOAD can hold: no space and no colon.
 * It is valid while this process lives. Free it. */
char *loader_path(const char *path);

/* The probe, by a name that LD_PRELOAD can hold. */
const char *probe_library();
