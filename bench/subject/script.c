#include "script.h"

#include "../launcher/files.h"
#include "../launcher/launcher.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The system's own comes first, because python3 on PATH may be a slow shim. */
const char *script_python()
{
    const char *chosen = g_getenv("STARTBENCH_PYTHON");
    if (chosen && *chosen)
        return chosen;
    return g_file_test("/usr/bin/python3", G_FILE_TEST_IS_EXECUTABLE) ? "/usr/bin/python3"
                                                                      : "python3";
}

static GString *run(const char *python, const char *name, const char *verb, const json_t *request,
                    GError **error)
{
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    int fd = memfd_create("startbench-request", MFD_CLOEXEC);
    if (dprintf(fd, "%s", text) < 0) {
        (void)FAIL(error, "cannot write a request to scripts/%s: %s", name, g_strerror(errno));
        close(fd);
        return nullptr;
    }
    g_autofree char *folder = own_file("scripts"),
                    *script = g_build_filename(folder, name, nullptr);
    g_autofree char *file = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
    const char *command[] = {python, "-I", "-S", "-B", "-Xutf8", script, verb, file, nullptr};
    g_autoptr(Launch) launch = launch_new(command);
    GString *output = launch_for_output(launch, STREAMS_HELPER, error);
    close(fd);
    if (!output)
        g_prefix_error(error,
                       "scripts/%s needs Python 3.10 or later (see STARTBENCH_PYTHON): ", name);
    return output;
}

json_t *script_call(const char *python, const char *name, const char *verb, const json_t *request,
                    GError **error)
{
    g_autoptr(GString) output = run(python, name, verb, request, error);
    if (!output)
        return nullptr;
    g_autoptr(json_t) answer = json_loadb(output->str, output->len, 0, nullptr);
    const char *refusal = json_text_at(answer, "error");
    if (refusal)
        (void)FAIL(error, "%s", refusal);
    else if (!json_is_object(answer))
        (void)FAIL(error, "%s gave no answer: STARTBENCH_PYTHON must be a Python", python);
    return json_is_object(answer) && !refusal ? g_steal_pointer(&answer) : nullptr;
}
