/* The phases of a start, in order: the one vocabulary of the drivers, the probe and the reports.
 *
 * A driver times `main` whole, and the probe tells apart the three phases that make it up. Only
 * the parent can time all of `exec` and `exit`. Results store the names, so these never change. */
#pragma once

#include <string.h>

typedef enum {
    PHASE_EXEC,
    PHASE_CORE,
    PHASE_MAIN,
    PHASE_BOOTSTRAP,
    PHASE_PATHS,
    PHASE_ENCODINGS,
    PHASE_SITE,
    PHASE_PROGRAM,
    PHASE_FINALIZE,
    PHASE_EXIT,
    PHASE_COUNT,
} Phase;

typedef struct {
    const char *name;
    const char *label; /* for people */
    bool is_part_of_main;
} PhaseWords;

static inline const PhaseWords *phase_words(Phase phase)
{
    static const PhaseWords words[PHASE_COUNT] = {
        [PHASE_EXEC] = {"exec", "exec and dynamic loading"},
        [PHASE_CORE] = {"core", "core initialization"},
        [PHASE_MAIN] = {"main", "main initialization"},
        [PHASE_BOOTSTRAP] = {"bootstrap", "import bootstrap", .is_part_of_main = true},
        [PHASE_PATHS] = {"paths", "locating stdlib and venv", .is_part_of_main = true},
        [PHASE_ENCODINGS] = {"encodings", "encodings and streams", .is_part_of_main = true},
        [PHASE_SITE] = {"site", "site"},
        [PHASE_PROGRAM] = {"program", "the program"},
        [PHASE_FINALIZE] = {"finalize", "finalization"},
        [PHASE_EXIT] = {"exit", "exit"},
    };
    return &words[phase];
}

static inline const char *phase_name(Phase phase)
{
    return phase_words(phase)->name;
}

/* PHASE_COUNT for any other name, such as a .pth file's. */
static inline Phase phase_by_name(const char *name)
{
    Phase phase = PHASE_EXEC;
    while (phase < PHASE_COUNT && strcmp(phase_name(phase), name) != 0)
        phase++;
    return phase;
}
