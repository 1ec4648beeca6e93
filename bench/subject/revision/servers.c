#include "servers.h"

#include "../../paths.h"
#include "../tree.h"
#include "manifests.h"

/* The inode of the socket that listens at an address of the footprint, or nullptr. Free it. */
static char *listener_at(const char *address)
{
    static const char *const tables[] = {"/proc/net/unix", "/proc/net/tcp", "/proc/net/tcp6"};
    g_autofree char *pattern = nullptr;
    if (g_str_has_prefix(address, TCP_PREFIX)) {
        guint64 port = g_ascii_strtoull(address + strlen(TCP_PREFIX), nullptr, 10);
        pattern = g_strdup_printf("^ *\\d+: \\w+:%04X \\S+ 0A(?: +\\S+){5} +(\\d+)", (guint)port);
    } else {
        /* The table has the path as the server spelled it, which may be relative. */
        g_autofree char *name = g_regex_escape_string(path_name(address), -1);
        pattern = g_strdup_printf(" 00010000 \\w+ \\w+ +(\\d+) (?:.*/)?%s$", name);
    }
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, nullptr);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *table = file_text(tables[i]);
        g_autoptr(GMatchInfo) match = nullptr;
        if (g_regex_match(regex, table, 0, &match))
            return g_match_info_fetch(match, 1);
    }
    return nullptr;
}

static char *link_in(const char *process, const char *name)
{
    g_autofree char *path = g_build_filename("/proc", process, name, nullptr);
    char *target = g_file_read_link(path, nullptr);
    return target ? target : g_strdup("");
}

static gboolean holds_socket(const char *process, const char *inode)
{
    g_autofree char *folder = g_build_filename("/proc", process, "fd", nullptr);
    g_autofree char *wanted = g_strdup_printf("socket:[%s]", inode);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename("fd", name, nullptr);
        g_autofree char *target = link_in(process, entry);
        if (g_str_equal(target, wanted))
            return TRUE;
    }
    return FALSE;
}

static gboolean names_project(const Sides *sides, const char *word)
{
    if (path_under(word, sides->checkout->top))
        return TRUE;
    g_autofree char *stem = g_strndup(path_name(word), strcspn(path_name(word), "."));
    g_autofree char *name = normalized_name(stem);
    return g_hash_table_contains(sides->project_names, name);
}

static gboolean runs_project(const Sides *sides, const char *process)
{
    g_autofree char *executable = link_in(process, "exe"), *folder = link_in(process, "cwd");
    if (checkout_own_path(sides->checkout, executable))
        return TRUE;
    if (!g_str_has_prefix(path_name(executable), "python"))
        return FALSE;
    if (path_under(folder, sides->checkout->top))
        return TRUE;
    g_autofree char *path = g_build_filename("/proc", process, "cmdline", nullptr);
    g_autoptr(GBytes) line = file_bytes(path);
    gsize length = 0;
    const char *words = line ? g_bytes_get_data(line, &length) : nullptr;
    for (gsize at = 0; at < length; at += strlen(words + at) + 1)
        if (names_project(sides, words + at))
            return TRUE;
    return FALSE;
}

gboolean servers_check(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) addresses = footprint_paths(side->last_run->footprint, USE_CONNECTED);
    FOR_EACH (const char, address, addresses) {
        g_autofree char *inode = listener_at(address);
        g_autoptr(GDir) processes = inode ? g_dir_open("/proc", 0, nullptr) : nullptr;
        for (const char *process; processes && (process = g_dir_read_name(processes));)
            if (g_ascii_isdigit(*process) && runs_project(sides, process) &&
                holds_socket(process, inode))
                return FAIL(error,
                            SAME_CODE ": the command talks to process %s at %s, which runs the "
                                      "project as you have it. Add a worktree of %s, start a "
                                      "server from each, and give check the two commands",
                            process, address, sides->request->revision);
    }
    return TRUE;
}
