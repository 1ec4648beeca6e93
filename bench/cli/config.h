/* [tool.startbench] in pyproject.toml: the commands and options of `check`. */
#pragma once

#include "cli.h"

typedef struct {
    Options options;          /* those that were typed, and the file's for the rest */
    GPtrArray *texts, *lists; /* what they point to */
} Config;

/* Two commands are a comparison of their own, to which no file applies. With none, the file must
 * have some, and its folder becomes the current one. */
Config *config_apply(const Options *typed, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)
