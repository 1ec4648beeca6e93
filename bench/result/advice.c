#include "advice.h"

const char *const standing_names[STANDINGS] = {
    [STANDING_IN_PATCH] = "in patch",
    [STANDING_BY_HAND] = "by hand",
    [STANDING_BOUND] = "bound",
    [STANDING_DROPPED] = "dropped",
};

Advice *advice_new(const char *kind, const char *where, const char *what, const char *command)
{
    Advice advice = {
        .kind = g_strdup(kind),
        .where = g_strdup(where),
        .what = g_strdup(what),
        .command = g_strdup(command),
    };
    return g_memdup2(&advice, sizeof advice);
}

void advice_free(Advice *advice)
{
    g_free(advice->kind);
    g_free(advice->where);
    g_free(advice->what);
    g_free(advice->risk);
    g_free(advice->remedy);
    g_free(advice->reason);
    g_free(advice->command);
    g_strfreev(advice->lines);
    g_clear_pointer(&advice->before, arm_free);
    g_clear_pointer(&advice->after, arm_free);
    g_free(advice);
}

void advice_drop(Advice *advice, const char *message)
{
    advice->standing = STANDING_DROPPED;
    g_free(advice->reason);
    advice->reason = g_strndup(message, strcspn(message, "\n"));
}
