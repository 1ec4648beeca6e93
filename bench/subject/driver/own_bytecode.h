/* The bytecode that a program's users have after its first start.
 *
 * No arm may write bytecode, and a driver looks for it only in a folder of its own. Left at that,
 * stock and subprocesses would compile what lacks a .pyc on every start, and no driver would find
 * a cache of the program's own, such as pytest's. So one run of stock fills a folder in the cache.
 */
#pragma once

#include "cell.h"

/* Sets the cell's `prefix` and `overlay` where they are needed, and has stock use the first. If the
 * program would still be timed compiling what its users do not, stock's arm is set aside. */
gboolean own_bytecode_provide(Cell *cell, Result *result, GError **error);
