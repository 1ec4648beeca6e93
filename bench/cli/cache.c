#include "../subject/cache.h"
#include "cli.h"

enum {
    DEFAULT_BOUND_MB = 1000
};

gint64 cache_bound_bytes()
{
    const char *text = g_getenv("STARTBENCH_CACHE_MB");
    guint64 megabytes = DEFAULT_BOUND_MB;
    static gboolean has_warned;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &megabytes, nullptr) &&
        !has_warned) {
        print_message("note", "STARTBENCH_CACHE_MB is not a whole number, and is ignored");
        has_warned = TRUE;
    }
    return (gint64)megabytes * 1000000;
}

static ExitStatus cache(const Options *options, GError **error)
{
    const char *folder = cache_acquire(error);
    if (!folder || (options->clear && !cache_clear(error)))
        return EXIT_ERROR;
    CacheSize size = cache_size();
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text,
                    "%s holds %.0f MB of drivers (bound: %.0f MB) and %.0f MB of fetched "
                    "interpreters.\n",
                    folder, (double)size.entry_bytes / 1e6, (double)cache_bound_bytes() / 1e6,
                    (double)size.python_bytes / 1e6);
    print_data(text);
    return EXIT_DONE;
}

const Verb verb_cache = {
    .name = "cache",
    .bit = CACHE,
    .operands = "",
    .summary = "Show or clear the cache of drivers and builds",
    .description = "Says where drivers and the copies of --base are cached, and how much room they "
                   "take. Past the bound "
                   "(STARTBENCH_CACHE_MB, 1000 by default) the longest unused are removed.",
    .examples = {"startbench cache --clear"},
    .run = cache,
};
