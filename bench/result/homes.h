/* Keeps home folders off what gets published, since their paths name a user. */
#pragma once

#include "../json.h"

/* `text` with ~ in place of /home/NAME, /root and $HOME. Free it. */
char *text_without_homes(const char *text);
/* The same for every string and key within `value`, in place. */
void json_hide_homes(json_t *value);
