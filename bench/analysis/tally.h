/* Sums by name. */
#pragma once

#include "../result/names.h"

typedef struct {
    char *name;
    double sum;
    gconstpointer item; /* the last that was given with the name, or nullptr */
} Count;

typedef NamedList Tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, named_list_free)

Tally *tally_new();
/* Does nothing if `name` is nullptr. `item` may be nullptr. */
void tally_add(Tally *tally, const char *name, double value, gconstpointer item);
double tally_sum(const Tally *tally, const char *name);
/* nullptr if it is empty. */
const Count *tally_largest(const Tally *tally);
/* Each Count, largest first. Unref it. */
GPtrArray *tally_ranked(const Tally *tally);
