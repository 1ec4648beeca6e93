/* The command line: the only part of startbench that prints or exits. */
#pragma once

#include "../json.h"
#include "../report/terminal.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_ERROR = 2,
    EXIT_UNDECIDED = 3,
} ExitStatus;

/* Each verb has a bit, by which the table of options says where an option applies. */
enum {
    RUN = 1 << 0,
    SHOW = 1 << 1,
    CACHE = 1 << 2,
    COMPARE = 1 << 3,
    CHECK = 1 << 4,
    EXPORT = 1 << 5,
    DASHBOARD = 1 << 6,
    DOCTOR = 1 << 7,
    WHY = 1 << 8,
    ADVISE = 1 << 9,
    BISECT = 1 << 10,
    COMMANDS = COMPARE | CHECK | WHY,
    MEASURING = RUN | COMMANDS | ADVISE | BISECT,
    ALL_VERBS = ~0,
};

/* Values as they were typed. */
typedef struct {
    GStrv operands;
    gboolean
        is_suite;  /* the operands are the commands of pyproject.toml, each a check of its own */
    GStrv added;   /* those of them that the file of the base does not list */
    GStrv program; /* for run, what follows -- */
    GStrv pythons, strategies, events, labels, names, gates, shared, contrasts, verify, forbid;
    char *linkage, *output, *rounds, *budget, *timeout, *cpu, *seed, *by, *metric;
    char *format, *title, *max, *base, *build, *expect_exit, *input, *confidence, *patch;
    gboolean json, all, functions, no_functions, cold, phases, clear, tty, help;
} Options;

typedef struct {
    const char *name;
    unsigned bit;
    const char *operands;
    const char *summary;
    const char *description;
    /* In place of `description`, where that names what other tables hold. Free it. */
    char *(*describe)();
    const char *examples[5];
    int min_operands, max_operands;
    /* Returns EXIT_ERROR with or without an error: without, it has said all there is to say. */
    ExitStatus (*run)(const Options *options, GError **error);
} Verb;

extern const Verb verb_run, verb_compare, verb_check, verb_why, verb_advise, verb_bisect, verb_show,
    verb_export, verb_dashboard, verb_doctor, verb_cache;
/* Ends in nullptr. */
extern const Verb *const verbs[];

/* options.c: the one table behind the parser, --help, the man page and completion. */

typedef struct {
    unsigned verbs;
    const char *name;
    char letter;
    GOptionArg kind;
    gsize offset; /* in Options */
    const char *value;
    const char *help;
    const char *choices; /* words to complete with, or nullptr for file names */
    /* In place of `choices`, where another table names them: words with spaces between, to free. */
    char *(*list_choices)();
} Option;

/* Ends in a row without a name. */
extern const Option option_table[];

/* The verb must have that option. */
const Option *option_find(const Verb *verb, const char *name);
/* The option's choices, from either member; nullptr for file names. Free it. */
char *option_choices(const Option *option);

/* `arguments` start at the verb. */
gboolean options_parse(const Verb *verb, char **arguments, Options *options, GError **error);
/* The command line that gives these options but one, without its operands. Free it. */
GStrv options_retyped(const Verb *verb, const Options *options, const char *left_out);
/* These leave `value` as it is where `text` is nullptr. */
gboolean option_seconds(const char *name, const char *text, double *value, GError **error);
gboolean option_integer(const char *name, const char *text, guint64 least, guint64 most,
                        guint64 *value, GError **error);
/* Lowers the case of `text`, which must be nullptr or one of the option's choices. */
gboolean option_choice(const char *name, char *text, GError **error);

/* cache.c: what STARTBENCH_CACHE_MB says. */
gint64 cache_bound_bytes();

/* help.c */
void help_overview(GString *out);
void help_verb(const Verb *verb, GString *out);
void help_man_page(GString *out);
void help_completion(GString *out);

/* print.c */
void print_data(const GString *text);
void print_json(const json_t *value);
/* Whether all data was written, or its reader chose to leave. */
gboolean print_succeeded(GError **error);
/* To stderr, as "KIND: text". */
void print_message(const char *kind, const char *text);
void print_warnings(const Result *result);
/* For output that programs read, where an arm without figures would go unremarked. */
void print_missing_arms(const Result *result);
/* Quotes what failed programs printed. Call it after their failures have been reported. */
void print_failed_output(const Result *result);
void print_progress(const char *scenario, guint round, double share);
void print_progress_end();
/* Names a step that takes long, such as a build. */
void print_step(const char *step);
gboolean view_from_options(const Options *options, View *view, GError **error);
/* As tables, or with --json as a summary. */
void print_result(const Result *result, const Options *options, const View *view);
