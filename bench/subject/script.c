#include "script.h"

#include "../launcher/files.h"
#include "../launcher/launcher.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The system's own comes before PATH, which may lead to a slow shim. Free it. */
static char *find_python(const char *prefix, const char *name)
{
    const char *prefixes[] = {prefix, "/usr"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *path = g_build_filename(prefixes[i], "bin", name, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    return g_find_program_in_path(name);
}

/* Such as "python3.13". Several versions share a prefix like ~/.local, and the installer's record
 * lies in the folder of the one that it ran on. Free it. */
static char *installer_name(const char *prefix)
{
    g_autofree char *lib = g_build_filename(prefix, "lib", nullptr);
    g_autoptr(GDir) listing = g_dir_open(lib, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *record = g_build_filename(
            lib, name, "site-packages/startbench-" STARTBENCH_VERSION ".dist-info", nullptr);
        if (g_file_test(record, G_FILE_TEST_IS_DIR))
            return g_strdup(name);
    }
    return nullptr;
}

static char *default_python()
{
    g_autofree char *prefix = wheel_prefix();
    g_autofree char *name = prefix ? installer_name(prefix) : nullptr;
    char *python = name ? find_python(prefix, name) : nullptr;
    if (!python)
        python = find_python(prefix ? prefix : "/usr", "python3");
    return python ? python : g_strdup("python3");
}

const char *script_python()
{
    const char *chosen = g_getenv("STARTBENCH_PYTHON");
    if (chosen && *chosen)
        return chosen;
    static char *python;
    if (g_once_init_enter(&python))
        g_once_init_leave(&python, default_python());
    return python;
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
