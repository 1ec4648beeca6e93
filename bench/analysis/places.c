#include "places.h"

#include "detail.h"

#include <math.h>

/* Of the whole difference. */
constexpr double LARGE_LINE = 0.25;

enum {
    MOST_CAUSES = 10
};

static void place_free(gpointer data)
{
    Place *place = data;
    g_free(place->file);
    g_free(place);
}

/* Takes `file`. */
static void add(GPtrArray *places, char *file, guint line, double share)
{
    Place *place = g_new(Place, 1);
    place->file = file;
    place->line = line;
    place->share = share;
    g_ptr_array_add(places, place);
}

static void add_line(GPtrArray *places, const char *where, double share)
{
    const char *colon = where ? strrchr(where, ':') : nullptr;
    if (colon)
        add(places, g_strndup(where, colon - where), g_ascii_strtoull(colon + 1, nullptr, 10),
            share);
}

static void add_module(GPtrArray *places, const char *name, double share)
{
    g_autofree char *stem = g_strdelimit(module_bare_name(name), ".", '/');
    add(places, g_strconcat(stem, ".py", nullptr), 0, share);
    add(places, g_strconcat(stem, "/__init__.py", nullptr), 0, share);
}

GPtrArray *places_of(const Why *why)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(place_free);
    for (guint i = 0; why && i < MIN(why->answer.ranked->len, MOST_CAUSES); i++) {
        const Part *part = why->answer.ranked->pdata[i];
        double share = part->amount.value / why->whole.ns[0];
        if (part->kind == PART_LINE)
            add_line(places, part->name, share);
        else if (part->kind == PART_MODULE)
            add_module(places, part->name, share);
        else if (part->kind == PART_ACTIVITY)
            add_line(places, why_activity(why, part).lines[0], share);
        else if (part->kind == PART_IMPORT && part->entry[1])
            add_line(places, part->entry[1]->where, share);
    }
    /* An activity names only its largest line. */
    for (guint i = 0; why && i < why->by[PART_LINE].parts->len; i++) {
        const Part *line = why->by[PART_LINE].parts->pdata[i];
        if (line->amount.value > fabs(why->whole.amount.value) * LARGE_LINE)
            add_line(places, line->name, line->amount.value / why->whole.ns[0]);
    }
    return places;
}

gboolean places_have_file(const GPtrArray *places, const char *file)
{
    FOR_EACH (const Place, place, places)
        if (g_str_equal(place->file, file))
            return TRUE;
    return FALSE;
}

gboolean places_share_file(const GPtrArray *places, const GPtrArray *others)
{
    FOR_EACH (const Place, place, places)
        if (places_have_file(others, place->file))
            return TRUE;
    return FALSE;
}
