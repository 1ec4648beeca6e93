/* A command with all that it needs to start: what execve takes, its streams, and what counts as
 * its success. A Launch owns its strings. */
#pragma once

#include "../common.h"

/* How the user wants every start of their program to go. Zero is the default of each field. */
typedef struct {
    const char *input; /* a file for stdin, in place of /dev/null */
    gboolean tty;      /* stdout and stderr are a terminal */
    int expected_exit;
    double timeout_s; /* 0 is none */
} Conditions;

typedef struct {
    GStrv arguments;
    GStrv environment; /* all of it */
    GStrv recorded;    /* KEY=VALUE: what a result may store. Inherited values can be secrets. */
    gboolean inherits_environment;
    char *directory;         /* nullptr for the current one */
    Conditions conditions;   /* its `input` must outlive the launch */
    gboolean reads_schedule; /* the reply is to have `own_ns` and `running_ns` */
    char *file;              /* set by launch_resolve */
} Launch;

/* The environment starts as startbench's own, or with launch_new_isolated as an empty one. */
Launch *launch_new(const char *const *arguments);
Launch *launch_new_isolated(const char *const *arguments);
Launch *launch_copy(const Launch *launch);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

void launch_set_conditions(Launch *launch, const Conditions *conditions);
void launch_set_directory(Launch *launch, const char *directory);
/* Puts `words` in place of `count` arguments, from `position` on. */
void launch_splice(Launch *launch, guint position, guint count, const char *const *words);

/* nullptr if the variable is not set. */
const char *launch_get(const Launch *launch, const char *key);
/* Sets a variable, and records it. */
void launch_set(Launch *launch, const char *key, const char *value);
/* Puts `value` in front of a list such as PATH, and records it without what is inherited. */
void launch_prepend(Launch *launch, const char *key, const char *value);
/* Sets a variable without recording it. A nullptr value removes it. */
void launch_set_unrecorded(Launch *launch, const char *key, const char *value);

/* Sets `file` to the program, as a shell would find it on the launch's own PATH and in its own
 * directory. It is not looked for again until one of the functions above makes that necessary. */
gboolean launch_resolve(Launch *launch, GError **error);
