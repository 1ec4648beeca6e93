#include "files.h"

#include <fcntl.h>
#include <unistd.h>

char *own_file(const char *name)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *folder = g_path_get_dirname(executable ? executable : "");
    return g_build_filename(folder, name, nullptr);
}

char *loader_path(const char *path)
{
    if (!strpbrk(path, " :$"))
        return g_strdup(path);
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), open(path, O_PATH | O_CLOEXEC));
}

const char *probe_library()
{
    static char *alias;
    if (g_once_init_enter(&alias)) {
        g_autofree char *path = own_file("startbench-probe.so");
        g_once_init_leave(&alias, loader_path(path));
    }
    return alias;
}
