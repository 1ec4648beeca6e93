#include "files.h"

#include <fcntl.h>
#include <unistd.h>

#define WHEEL_FOLDER "lib/startbench"

static char *executable_folder()
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", nullptr);
    return g_path_get_dirname(executable ? executable : "");
}

char *wheel_prefix()
{
    g_autofree char *folder = executable_folder();
    g_autofree char *prefix = g_path_get_dirname(folder);
    g_autofree char *beside = g_build_filename(folder, "startbench-launcher", nullptr);
    g_autofree char *apart = g_build_filename(prefix, WHEEL_FOLDER, nullptr);
    if (g_file_test(beside, G_FILE_TEST_EXISTS) || !g_file_test(apart, G_FILE_TEST_IS_DIR))
        return nullptr;
    return g_steal_pointer(&prefix);
}

char *own_file(const char *name)
{
    g_autofree char *prefix = wheel_prefix();
    if (prefix)
        return g_build_filename(prefix, WHEEL_FOLDER, name, nullptr);
    g_autofree char *folder = executable_folder();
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
