#include "suspects.h"

#include "../../analysis/places.h"
#include "../../subject/revision/ancestry.h"

enum {
    MOST_FOR_ONE_CAUSE = 6
};

static GHashTable *touching(const char *top, const GPtrArray *commits, const Place *place)
{
    return ancestry_touching(top, commits->pdata[0], commits->pdata[commits->len - 1], place->file);
}

bool *suspects_by_file(const char *top, const GPtrArray *commits, const Result *gate)
{
    g_autoptr(Why) why = why_new(gate);
    g_autoptr(GPtrArray) places = places_of(why);
    bool *suspects = g_new0(bool, commits->len);
    FOR_EACH (const Place, place, places) {
        g_autoptr(GHashTable) found = touching(top, commits, place);
        for (guint i = 0; i < commits->len; i++)
            suspects[i] |= g_hash_table_contains(found, commits->pdata[i]);
    }
    return suspects;
}

/* Returns FALSE if one is known. */
static gboolean add_unless_known(GArray *left, const GPtrArray *commits, GHashTable *candidates,
                                 const Bisection *known)
{
    guint earlier = left->len;
    for (guint i = commits->len - 1; i > 0; i--) {
        if (!g_hash_table_contains(candidates, commits->pdata[i]))
            continue;
        if (bisection_charges(known, commits->pdata[i])) {
            g_array_set_size(left, earlier);
            return FALSE;
        }
        if (left->len - earlier < MOST_FOR_ONE_CAUSE)
            g_array_append_val(left, i);
    }
    return TRUE;
}

GArray *suspects_left(const char *top, const GPtrArray *commits, const Result *gate,
                      double least_share, const Bisection *known)
{
    g_autoptr(Why) why = why_new(gate);
    g_autoptr(GPtrArray) places = places_of(why);
    GArray *left = g_array_new(FALSE, FALSE, sizeof(guint));
    FOR_EACH (const Place, place, places) {
        if (place->share < least_share)
            continue;
        g_autoptr(GHashTable) of_line = ancestry_writing(
            top, commits->pdata[0], commits->pdata[commits->len - 1], place->file, place->line);
        g_autoptr(GHashTable) of_file = touching(top, commits, place);
        if (add_unless_known(left, commits, of_line, known))
            add_unless_known(left, commits, of_file, known);
    }
    return left;
}
