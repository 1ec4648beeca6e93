#pragma once

#include "measuring.h"

/* After a regression between Python commands: takes a few probed rounds, apart from those that
 * gave the verdict, and adds their profiles to the arms. */
void why_add_profiles(Measuring *measuring, Result *result);
