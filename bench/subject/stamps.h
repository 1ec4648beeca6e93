/* Notices code that changes while it is being measured, as in an upgrade or an edit. */
#pragma once

#include "subject.h"

typedef struct Stamps Stamps;

/* Notes the state of each executable, library and module that a subject was seen to load. */
Stamps *stamps_take(const GPtrArray *subjects);
void stamps_free(Stamps *stamps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stamps, stamps_free)

/* Sets aside as failed each subject whose code has changed since. */
void stamps_check(const Stamps *stamps, const GPtrArray *subjects);
