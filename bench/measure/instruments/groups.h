/* Sorts C functions into groups that a person can read. They are matched by the stems of their
 * names, which outlast CPython's renamings: r_object, _PyStaticCode_Init, intern_common. */
#pragma once

#define KERNEL_GROUP "kernel"

#include "../../common.h"

/* `file` is the executable or library, as perf names it. The result is a literal. */
const char *function_group(const char *function, const char *file);
/* Without what the compiler appends, such as ".lto_priv.0". Free it. */
char *function_plain_name(const char *function);
