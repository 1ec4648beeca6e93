/* What a format is given, and what formats share. A new format is one file that defines a Format,
 * and one row of the table in export.c. Strings that are returned are to be freed. */
#pragma once

#include "../../json.h"
#include "export.h"

typedef struct {
    const Analysis *analysis;
    GPtrArray *arms;   /* those that were measured */
    GHashTable *names; /* behind export_name */
} Export;

struct Format {
    const char *name;
    gboolean (*write)(const Export *export, GString *out, GError **error);
    /* An arm's name as the consumer can take it; nullptr for arm_stable_name. */
    char *(*spell)(const Arm *arm);
    /* Whether a result in which no arm was measured still has something to say. */
    gboolean reports_failures;
    gboolean is_page; /* see export_is_page */
};

/* As the format spells it: never empty, and no other arm's. Not to be freed. */
const char *export_name(const Export *export, const Arm *arm);
/* "ARM vs BASE" */
char *export_ratio_name(const Export *export, const Comparison *comparison);
/* Spells a repeated name as "name#2", since some consumers end a name at a space. */
UniqueNames *export_unique_names();

/* Of a check of several commands, that of the first which has one; nullptr if there is none. */
const Why *export_why(const Export *export);
/* The result's label, or nullptr. Not to be freed. */
const char *export_label(const Export *export, const char *key);
/* FALSE for a driver's phases, whose medians do not add up. */
gboolean export_is_whole(const char *metric);
/* Whether a tracker should chart the metric and alert on it: time, memory, counters and gates. */
gboolean export_is_tracked(const Export *export, const char *metric);
/* The metric in lower case, with '-' for all but letters and digits. */
char *export_slug(const char *metric);

/* Appends `root`, which is stolen. */
gboolean export_json(json_t *root, GString *out, GError **error);
