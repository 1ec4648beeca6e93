/* A command as the user typed it. */
#pragma once

#include "../launcher/launch.h"

/* Splits `text` as a shell would, for a launch without one. Leading KEY=VALUE words set variables,
 * and ~/ is the home folder. Syntax that only a shell can carry out is refused. */
Launch *command_parse(const char *text, GError **error);

/* The words as a user would type them. Free it. */
char *command_join(const char *const *words);
