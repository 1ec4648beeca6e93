/* Cold starts: the files that an arm reads are evicted from the page cache before each sample. */
#pragma once

#include "../plan.h"
#include "footprint.h"

/* Gives the entry this instrument after a trial eviction, which it records in the arm. It is an
 * error if more than a tenth of the bytes stay in memory, not counting the C library. */
gboolean cold_attach(Entry *entry, const Footprint *footprint, Result *result, GError **error);
