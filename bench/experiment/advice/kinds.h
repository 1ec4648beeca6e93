/* The kinds of advice, a file each. A change that is dropped is no error. */
#pragma once

#include "adviser.h"

/* bytecode.c, before the profiles: a command that lacks bytecode is given it for all that follows.
 */
gboolean advise_on_bytecode(Adviser *adviser, GError **error);
/* launcher.c */
gboolean advise_on_launcher(Adviser *adviser, GError **error);
/* pth.c */
gboolean advise_on_pth_files(Adviser *adviser, GError **error);

/* defer.c. It also names the uses at module level that block a large saving. */
void propose_deferrals(Adviser *adviser);
/* garbage.c, after those. */
void propose_pause(Adviser *adviser);

/* These come on top of the finished patch. */

/* exit.c */
gboolean advise_on_exit(Adviser *adviser, GError **error);
/* bounds.c */
gboolean advise_on_bounds(Adviser *adviser, GError **error);
