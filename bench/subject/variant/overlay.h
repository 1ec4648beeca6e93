/* Private copies that a Python program reads in place of some of the user's files
 * (drivers/overlay). An overlay is a list of NamedText: each file's absolute path, and its copy's.
 */
#pragma once

#include "../subject.h"

/* A copy of `launch` that is shown the overlay, which may be empty. Free it. */
Launch *overlay_launch(const Launch *launch, const NamedList *overlay);
/* Fails if the watched run read one of the originals, and not its copy. */
gboolean overlay_prove(const NamedList *overlay, const Footprint *footprint, GError **error);
