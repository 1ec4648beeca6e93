/* Two commands can point at two copies of a program and still run one of them twice: the working
 * folder, an editable install or a copied venv's shebang comes first. */
#pragma once

#include "subject.h"

/* Fails if two watched subjects load a module from one file, while the copies of it in their own
 * folders differ, or while nothing else sets two venvs apart. */
gboolean shadows_check(const GPtrArray *subjects, GError **error);
