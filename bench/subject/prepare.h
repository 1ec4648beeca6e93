/* Calls scripts/prepare for what needs Python. Each call costs about 0.1 s, so each takes a batch.
 * The cache stays locked against trimming until cache_release. */
#pragma once

#include "driver/driver.h"
#include "scenario.h"

/* As the user typed them. A list that is nullptr or empty asks for the defaults. */
typedef struct {
    const char *const *pythons;
    const char *const *scenarios;
    const char *const *program; /* python's own arguments */
} Wanted;

typedef struct {
    GPtrArray *pythons;   /* Interpreter, without names; at least one */
    GPtrArray *scenarios; /* Scenario; at least one */
    char *shortfall;      /* why not all default versions could be had, or nullptr */
} Found;

/* Finds or fetches interpreters, and reads scenarios. `found` must start zeroed. */
gboolean prepare_find(const Wanted *wanted, Found *found, GError **error);
void found_clear(Found *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

/* Fills in what is built for each Driver. The arm of one that cannot be built is set aside. */
gboolean prepare_build(const GPtrArray *drivers, GError **error);

typedef struct {
    GPtrArray *pythons; /* Interpreter: those that were asked for, or python3 */
    char *compiler;     /* or nullptr, and then `no_compiler` says why */
    char *no_compiler;
    GStrv installed; /* each as -p takes it */
    char *fetcher;   /* the tool that fetches others, or nullptr */
} Survey;

/* `survey` must start zeroed. */
gboolean prepare_survey(const char *const *pythons, Survey *survey, GError **error);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)
