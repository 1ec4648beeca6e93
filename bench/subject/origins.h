/* Where the code of a watched run comes from: its distributions, and which of it is the user's own.
 *
 * Their own is what no installer put there, and the distribution that holds the entry point, but
 * for the copies of others that it keeps. */
#pragma once

#include "subject.h"

/* From its last watched run. They belong to the subject. */
Places *origins_of(Subject *subject);
