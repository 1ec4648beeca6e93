#include "uncompiled.h"

#include "../paths.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const never_imported[] = {"test",    "tests",       "idlelib",
                                             "lib2to3", "__pycache__", nullptr};

/* Little-endian (PEP 552). With any flag, a hash takes the place of the time and the size. */
typedef struct {
    guint32 magic, flags, mtime, size;
} PycHeader;

Uncompiled uncompiled_new()
{
    return (Uncompiled){
        .modules = g_ptr_array_new_with_free_func(g_free),
        .sources = g_ptr_array_new_with_free_func(g_free),
    };
}

void uncompiled_clear(Uncompiled *uncompiled)
{
    g_ptr_array_unref(uncompiled->modules);
    g_ptr_array_unref(uncompiled->sources);
}

static gboolean is_valid(const char *pyc, const char *source)
{
    int fd = open(pyc, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    PycHeader header;
    ssize_t count = read(fd, &header, sizeof header);
    close(fd);
    struct stat status;
    if (count != sizeof header || stat(source, &status) != 0)
        return FALSE;
    if (header.flags)
        return TRUE;
    return GUINT32_FROM_LE(header.mtime) == (guint32)status.st_mtime &&
           GUINT32_FROM_LE(header.size) == (guint32)status.st_size;
}

static gboolean is_package(const char *path)
{
    const char *name = path_name(path);
    if (g_ascii_isdigit(*name) || g_strv_contains(never_imported, name))
        return FALSE;
    for (const char *at = name; *at; at++) {
        gboolean is_ascii = (guchar)*at < 128;
        if (is_ascii && !g_ascii_isalnum(*at) && *at != '_')
            return FALSE;
    }
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

/* `package` is "" or ends in a dot. */
static void search(Uncompiled *uncompiled, const char *folder, const char *package,
                   const char *cache_tag)
{
    g_autoptr(GHashTable) found = string_set_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_hash_table_add(found, g_strdup(name));
    g_autoptr(GPtrArray) names = string_set_sorted(found);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        if (is_package(path)) {
            g_autofree char *inner = g_strconcat(package, name, ".", nullptr);
            search(uncompiled, path, inner, cache_tag);
        }
        if (!g_str_has_suffix(name, ".py"))
            continue;
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".py"));
        g_autofree char *pyc = g_strdup_printf("%s/__pycache__/%s.%s.pyc", folder, stem, cache_tag);
        if (is_valid(pyc, path))
            continue;
        if (*package && g_str_equal(stem, "__init__"))
            g_ptr_array_add(uncompiled->modules, g_strndup(package, strlen(package) - 1));
        else
            g_ptr_array_add(uncompiled->modules, g_strconcat(package, stem, nullptr));
        g_ptr_array_add(uncompiled->sources, g_steal_pointer(&path));
    }
}

void uncompiled_search(Uncompiled *uncompiled, const char *folder, const char *cache_tag)
{
    search(uncompiled, folder, "", cache_tag);
}
