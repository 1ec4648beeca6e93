/* The table of strategies. A row says where each module is put, and names the driver's C file. */
#pragma once

#include "../interpreter.h"

/* Where a driver gets a module's code. */
typedef enum {
    PLACE_PYC,
    PLACE_SOURCE,
    PLACE_ZIP,
    PLACE_FROZEN,
    PLACE_STATIC,
    PLACE_AS_STOCK, /* from the interpreter's own tables, or by the program's own loader */
    PLACES,
} Place;

extern const char *const place_names[PLACES];

typedef struct {
    const char *name;
    const char *source; /* in drivers/strategies; nullptr for the real executable */
    Place modules;
    Place bootstrap; /* of the three modules that cannot come from disk */
    gboolean is_default;
    gboolean has_unchecked_pyc;
    gboolean skips_modules; /* it need not load all that stock does */
    gboolean is_core_only;  /* leaves on disk what CPython itself does not freeze */
    /* Frozen modules that are held and readied, used or not; or nullptr. */
    const char *const *extra_modules;
    /* Optional. Fails on an interpreter where the driver cannot be right. */
    gboolean (*requires)(const Interpreter *python, GError **error);
} Strategy;

/* Ends in a row without a name. */
extern const Strategy strategy_table[];
/* The name of the one that the others are compared with. */
extern const char *const base_strategy_name;

/* The rows of these names, each once, or with none the default ones. Unref it. */
GPtrArray *strategies_choose(const char *const *names, GError **error);
/* The names that are offered to users, with spaces or a separator between. Free it. */
char *strategy_names();
char *strategy_names_between(const char *separator);

/* Fails, with the reason, where the strategy's driver cannot be built or cannot be right. */
gboolean strategy_check(const Strategy *strategy, const Interpreter *python, GError **error);
/* The one linkage with which the drivers of all these Interpreters run their machine code. */
Linkage linkage_choose(const GPtrArray *pythons);
