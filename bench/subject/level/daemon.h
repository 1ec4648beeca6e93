/* A client that starts its own server would do so in every sample, since no process outlives one.
 * That cost is not what its users wait for, and it would bury a change in the client. */
#pragma once

#include "../subject.h"

/* If the subject left something running, tries whether a second start makes use of that, and then
 * sets it aside. FALSE only where no run could be watched. */
gboolean daemon_check(Subject *subject, GError **error);
