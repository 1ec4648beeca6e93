/* What a user would do after trying the zip strategy's archive: leave out a package that fails in
 * it, and add the standard modules that reading it takes, such as zipfile and its codec. */
#pragma once

#include "driver.h"

/* Changes the driver's modules in the light of a trial run. FALSE if it finds nothing to change. */
gboolean archive_adapt(Driver *driver, const Observation *trial);
/* Says which packages were left out, if any. */
void archive_report(const Driver *driver, Result *result);
