/* Which modules one arm loads and another does not: a difference that has no noise. */
#pragma once

#include "../result/result.h"

gboolean modules_are_known(const Arm *one, const Arm *other);
/* Names in the order of their import, which point into `with`; none unless both are known. */
GPtrArray *modules_only_in(const Arm *with, const Arm *without);
/* How `name` arrived, or nullptr if the arm did not load it. */
const char *module_arrival(const Arm *arm, const char *name);
/* The module or .pth file that imported `name`, or nullptr. */
const char *module_importer(const Arm *arm, const char *name);
