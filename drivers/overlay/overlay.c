/* Preloaded, it shows a Python process private copies in place of some files. The files keep their
 * names, so nothing about the installation or the command has to change. */
#include "overlay.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Other programs, such as git, would take a copy for the user's own work. */
[[gnu::weak]] const char *Py_GetVersion();

typedef struct {
    const char *original, *copy;
    const char *name;        /* the last part of both */
    size_t stem, folder_end; /* the length of the name up to its last dot, and of the folder */
} Pair;

static Pair *pairs;
static size_t pair_count;

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

[[gnu::constructor]] static void read_pairs()
{
    const char *list = Py_GetVersion ? getenv(OVERLAY_VARIABLE) : nullptr;
    char *rest = list && *list ? strdup(list) : nullptr;
    if (!rest)
        return;
    size_t lines = 1;
    for (const char *at = rest; *at; at++)
        lines += *at == '\n';
    pairs = calloc(lines, sizeof *pairs);
    for (char *original, *copy;
         pairs && (original = strsep(&rest, "\n")) && (copy = strsep(&rest, "\n"));) {
        const char *name = name_of(original), *dot = strrchr(name, '.');
        pairs[pair_count++] = (Pair){
            .original = original,
            .copy = copy,
            .name = name,
            .stem = dot ? (size_t)(dot - name) : strlen(name),
            .folder_end = (size_t)(name - original),
        };
    }
}

/* Paths are mostly spelled as the list has them, and then no call is needed to tell. */
static bool is_original(const Pair *pair, const char *path)
{
    struct stat one, other;
    if (strcmp(path, pair->original) == 0)
        return true;
    int saved = errno;
    bool is_same = fstatat(AT_FDCWD, path, &one, 0) == 0 &&
                   fstatat(AT_FDCWD, pair->original, &other, 0) == 0 &&
                   one.st_ino == other.st_ino && one.st_dev == other.st_dev;
    errno = saved;
    return is_same;
}

/* NAME.TAG.pyc, or its draft, in __pycache__ or under a PYTHONPYCACHEPREFIX. */
static bool is_bytecode_of(const Pair *pair, const char *path, const char *name)
{
    static const char cache[] = "__pycache__/";
    size_t end = (size_t)(name - path), cache_length = sizeof cache - 1;
    if (name[pair->stem] != '.' || !strstr(name + pair->stem, ".pyc"))
        return false;
    if (end < cache_length || strncmp(name - cache_length, cache, cache_length) != 0)
        return end >= pair->folder_end &&
               strncmp(name - pair->folder_end, pair->original, pair->folder_end) == 0;
    char source[PATH_MAX];
    snprintf(source, sizeof source, "%.*s%s", (int)(end - cache_length), path, pair->name);
    return is_original(pair, source);
}

/* The path to use, which may be in `buffer`. */
static const char *shown(const char *path, char buffer[PATH_MAX])
{
    const char *name = pair_count && path ? name_of(path) : nullptr;
    for (size_t i = 0; name && i < pair_count; i++) {
        const Pair *pair = &pairs[i];
        if (strncmp(name, pair->name, pair->stem) != 0)
            continue;
        if (strcmp(name, pair->name) == 0 && is_original(pair, path))
            return pair->copy;
        if (is_bytecode_of(pair, path, name)) {
            int folder_end = (int)(name_of(pair->copy) - pair->copy);
            snprintf(buffer, PATH_MAX, "%.*s__pycache__/%s", folder_end, pair->copy, name);
            return buffer;
        }
    }
    return path;
}

/* Defines `name` as the C library's, called with the given arguments. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(Result, name, parameters, ...)                                                        \
    [[gnu::visibility("default")]] Result wrapped_##name parameters __asm__(#name);                \
    Result wrapped_##name parameters                                                               \
    {                                                                                              \
        static typeof(wrapped_##name) *next;                                                       \
        [[maybe_unused]] char first[PATH_MAX], second[PATH_MAX];                                   \
        if (!next)                                                                                 \
            next = (typeof(next))dlsym(RTLD_NEXT, #name);                                          \
        return next(__VA_ARGS__);                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* On Linux, an optional argument is passed as a fixed one would be. */
WRAP(int, open, (const char *path, int flags, mode_t mode), shown(path, first), flags, mode)
WRAP(int, open64, (const char *path, int flags, mode_t mode), shown(path, first), flags, mode)
WRAP(int, __open_2, (const char *path, int flags), shown(path, first), flags)
WRAP(int, __open64_2, (const char *path, int flags), shown(path, first), flags)
WRAP(FILE *, fopen, (const char *path, const char *mode), shown(path, first), mode)
WRAP(FILE *, fopen64, (const char *path, const char *mode), shown(path, first), mode)
WRAP(int, stat, (const char *path, void *status), shown(path, first), status)
WRAP(int, stat64, (const char *path, void *status), shown(path, first), status)
WRAP(int, __xstat, (int version, const char *path, void *status), version, shown(path, first),
     status)
WRAP(int, __xstat64, (int version, const char *path, void *status), version, shown(path, first),
     status)
WRAP(int, statx, (int folder, const char *path, int flags, unsigned mask, void *status), folder,
     folder == AT_FDCWD ? shown(path, first) : path, flags, mask, status)
WRAP(int, unlink, (const char *path), shown(path, first))
WRAP(int, rename, (const char *from, const char *to), shown(from, first), shown(to, second))
