#include "prepare.h"

#include "../launcher/files.h"
#include "../launcher/launcher.h"
#include "cache.h"

#include <sys/mman.h>
#include <unistd.h>

/* The system's own comes first, because python3 on PATH may be a slow shim. */
static const char *own_python(void)
{
    const char *chosen = g_getenv("STARTBENCH_PYTHON");
    if (chosen && *chosen)
        return chosen;
    return g_file_test("/usr/bin/python3", G_FILE_TEST_IS_EXECUTABLE) ? "/usr/bin/python3"
                                                                      : "python3";
}

static gboolean add_paths(json_t *request, GError **error)
{
    const char *cache = cache_acquire(error);
    if (!cache)
        return FALSE;
    g_autofree char *cache_alias = loader_path(cache);
    return json_object_update_new(request, json_pack("{ss ss ss}", "cache", cache,
                                                     "cache_for_loader", cache_alias,
                                                     "probe_for_loader", probe_library())) == 0 ||
           FAIL(error, "the paths %s and %s must be UTF-8", cache, probe_library());
}

static gboolean call(const char *verb, json_t *request, json_t **answer, GError **error)
{
    if (!add_paths(request, error))
        return FALSE;
    g_autofree char *script = own_file("scripts/prepare");
    int fd = memfd_create("startbench-request", MFD_CLOEXEC);
    json_dumpfd(request, fd, 0);
    g_autofree char *file = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
    const char *command[] = {own_python(), "-I", "-S", "-B", "-Xutf8", script, verb, file, NULL};
    g_autoptr(Launch) launch = launch_new(command);
    g_autoptr(GString) output = launch_for_output(launch, STREAMS_HELPER, error);
    close(fd);
    if (!output) {
        g_prefix_error(error, "preparing needs Python 3.10 or later (see STARTBENCH_PYTHON): ");
        return FALSE;
    }
    *answer = json_loadb(output->str, output->len, 0, NULL);
    if (!*answer)
        return FAIL(error, "%s gave no answer: STARTBENCH_PYTHON must be a Python", own_python());
    const char *refusal = json_text_at(*answer, "error");
    return !refusal || FAIL(error, "%s", refusal);
}

json_t *prepare_call(const char *verb, json_t *request, GError **error)
{
    g_autoptr(json_t) owned = request, answer = NULL;
    return call(verb, owned, &answer, error) ? g_steal_pointer(&answer) : NULL;
}
