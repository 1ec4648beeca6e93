/* Cold starts: an arm's files are evicted from the page cache before each of its samples.
 * It needs no privilege, and leaves every other file cached. */
#pragma once

#include "../launcher/protocol.h"
#include "../result/result.h"

typedef struct ColdFiles ColdFiles;

/* Replaces the arm's "cold_files" with a count of them, "cold", after a trial eviction. It is an
 * error if more than a tenth of their bytes stay in memory, not counting the C library. */
ColdFiles *cold_files_take(Result *result, Arm *arm, GError **error);
void cold_files_free(ColdFiles *files);
void cold_files_evict(const ColdFiles *files);

/* Records what the sample read from storage, which must not be nothing. */
gboolean cold_confirm_sample(Arm *arm, const LaunchReply *reply, GError **error);
