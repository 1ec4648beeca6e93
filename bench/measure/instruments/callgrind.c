/* valgrind drops a process's count at an exec, and copies it to the child at a fork. So callgrind
 * is told to write the count out, which also zeroes it, on entering each C function that does
 * either. The total is the sum of these dumps, once they are seen to explain every fork and exec.
 *
 * An image is what one exec starts, with the children that it forks until they exec in their turn.
 * Each process of an image has a log, IMAGE-PID.log, dumps IMAGE-PID.1 and so on, and a last dump,
 * IMAGE-PID, if it exits. IMAGE is the first process's PID+N. */
#include "callgrind.h"

static const char *const forks[] = {"fork", "_Fork", "vfork", "posix_spawn*", nullptr};
static const char *const execs[] = {"execve", "execveat", "fexecve", nullptr};

/* An exec keeps the pid, so the new image would write over the old one's files. valgrind starts
 * each image through VALGRIND_LAUNCHER, with the arguments that it had itself: there the script
 * gives it new names. The variables are named so as not to be any of the program's. */
static const char starter_body[] =
    "case $1 in\n"
    "--log-file=*) shift 2 ;;\n"
    "*) set -f; set -- $startbench_options -- \"$@\" ;;\n"
    "esac\n"
    "startbench_n=0\n"
    "while [ -e \"${0%/*}/$$+$startbench_n-$$.log\" ]; do\n"
    "    startbench_n=$((startbench_n + 1))\n"
    "done\n"
    "startbench_file=$startbench_folder/$$+$startbench_n-%p\n"
    "VALGRIND_LAUNCHER=$0 exec \"$startbench_valgrind\" --log-file=\"$startbench_file.log\" \\\n"
    "    --callgrind-out-file=\"$startbench_file\" \"$@\"\n";

static void append_variable(GString *script, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(script, "startbench_%s=%s\n", name, quoted);
}

char *callgrind_write_starter(const char *folder, GError **error)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!valgrind) {
        (void)FAIL(error, "valgrind is not on PATH: install it");
        return nullptr;
    }
    /* A .valgrindrc or VALGRIND_OPTS could change what is counted. */
    g_autoptr(GString) options = g_string_new(
        "--command-line-only=yes --tool=callgrind --trace-children=yes --dump-line=no --vgdb=no");
    for (const char *const *name = forks; *name; name++)
        g_string_append_printf(options, " --dump-before=%s", *name);
    for (const char *const *name = execs; *name; name++)
        g_string_append_printf(options, " --dump-before=%s", *name);
    g_autoptr(GString) pattern = g_string_new(folder);
    g_string_replace(pattern, "%", "%%", 0);

    g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
    append_variable(script, "valgrind", valgrind);
    append_variable(script, "options", options->str);
    append_variable(script, "folder", pattern->str);
    g_string_append(script, starter_body);
    g_autofree char *path = g_build_filename(folder, "starter", nullptr);
    if (!g_file_set_contents_full(path, script->str, -1, G_FILE_SET_CONTENTS_NONE, 0700, error))
        return nullptr;
    return g_steal_pointer(&path);
}

typedef enum {
    BEFORE_FORK,
    BEFORE_EXEC,
    AT_EXIT,
} Trigger;

typedef struct {
    Trigger trigger;
    gint64 instructions;
    /* The span that it covers, in basic blocks since the image began. A child goes on counting. */
    gint64 first_block, last_block;
} Dump;

static const char *after(const char *text, const char *label)
{
    const char *found = g_strrstr(text, label);
    return found ? found + strlen(label) : nullptr;
}

static Trigger trigger_of(const char *description)
{
    if (g_str_has_prefix(description, "Program termination"))
        return AT_EXIT;
    for (const char *const *name = execs; *name; name++) {
        g_autofree char *option = g_strconcat("--dump-before=", *name, nullptr);
        if (g_str_has_prefix(description, option))
            return BEFORE_EXEC;
    }
    return BEFORE_FORK;
}

/* FALSE unless the dump is there and whole: its totals come last. */
static gboolean read_dump(const char *path, Dump *dump)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, nullptr))
        return FALSE;
    const char *span = after(text, "\ndesc: Timerange: Basic block ");
    const char *trigger = after(text, "\ndesc: Trigger: ");
    const char *totals = after(text, "\ntotals: ");
    if (!span || !trigger || !totals || !strchr(totals, '\n'))
        return FALSE;
    char *rest;
    dump->first_block = g_ascii_strtoll(span, &rest, 10);
    dump->last_block = g_ascii_strtoll(rest + strspn(rest, " -"), nullptr, 10);
    dump->trigger = trigger_of(trigger);
    dump->instructions = g_ascii_strtoll(totals, nullptr, 10);
    return TRUE;
}

typedef struct {
    gint64 instructions;
    int images, execs;
    /* Points: where each dump before a fork ends, and where each child's count begins. */
    GPtrArray *forks, *children;
} Ledger;

static char *point_in(const char *image, gint64 block)
{
    return g_strdup_printf("%s %" G_GINT64_FORMAT, image, block);
}

/* `stem` is a process's path without an ending. */
static GArray *read_dumps(const char *stem)
{
    GArray *dumps = g_array_new(FALSE, FALSE, sizeof(Dump));
    Dump dump;
    for (int number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s.%d", stem, number);
        if (!read_dump(path, &dump))
            break;
        g_array_append_val(dumps, dump);
    }
    if (read_dump(stem, &dump))
        g_array_append_val(dumps, dump);
    return dumps;
}

static gboolean was_denied_an_exec(const char *log)
{
    g_autofree char *text = nullptr;
    return g_file_get_contents(log, &text, nullptr, nullptr) &&
           strstr(text, "Can't execute setuid");
}

static gboolean fail_as_unfinished(GError **error)
{
    return FAIL(error, "has a process whose instructions were lost: it was killed, was still "
                       "running at the end, or made an exec without the C library's execve. Gate "
                       "on time or on the hardware's instructions");
}

static gboolean add_process(Ledger *ledger, const char *log, GError **error)
{
    if (was_denied_an_exec(log))
        return FAIL(error, "starts a setuid, setgid or setcap program, which valgrind cannot run. "
                           "Gate on time");
    g_autofree char *stem = g_strndup(log, strlen(log) - strlen(".log"));
    g_autoptr(GArray) dumps = read_dumps(stem);
    if (dumps->len == 0)
        return fail_as_unfinished(error);
    const Dump *first = &g_array_index(dumps, Dump, 0);
    const Dump *last = &g_array_index(dumps, Dump, dumps->len - 1);
    if (last->trigger == BEFORE_FORK)
        return fail_as_unfinished(error);
    if (last->trigger == BEFORE_EXEC)
        ledger->execs++;

    g_autofree char *name = g_path_get_basename(stem);
    g_auto(GStrv) parts = g_strsplit(name, "-", 2);
    const char *image = parts[0];
    g_autofree char *own_prefix = g_strconcat(parts[1], "+", nullptr);
    if (g_str_has_prefix(image, own_prefix))
        ledger->images++;
    else
        g_ptr_array_add(ledger->children, point_in(image, first->first_block));
    for (const Dump *dump = first; dump <= last; dump++) {
        ledger->instructions += dump->instructions;
        if (dump->trigger == BEFORE_FORK)
            g_ptr_array_add(ledger->forks, point_in(image, dump->last_block));
    }
    return TRUE;
}

/* A child that begins anywhere but at a dump before a fork has some of its parent's count. */
static gboolean take_a_fork_for_each_child(Ledger *ledger)
{
    FOR_EACH (const char, child, ledger->children) {
        guint index;
        if (!g_ptr_array_find_with_equal_func(ledger->forks, child, g_str_equal, &index))
            return FALSE;
        g_ptr_array_remove_index_fast(ledger->forks, index);
    }
    return TRUE;
}

gboolean callgrind_total(const char *folder, gint64 *total, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return FALSE;
    g_autoptr(GPtrArray) fork_points = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) child_points = g_ptr_array_new_with_free_func(g_free);
    Ledger ledger = {.forks = fork_points, .children = child_points};
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".log"))
            continue;
        g_autofree char *log = g_build_filename(folder, name, nullptr);
        if (!add_process(&ledger, log, error))
            return FALSE;
    }
    if (ledger.images == 0)
        return FAIL(error, "left no instruction count");
    /* Every image but the first comes of one exec. */
    if (ledger.images != ledger.execs + 1)
        return fail_as_unfinished(error);
    if (!take_a_fork_for_each_child(&ledger))
        return FAIL(error, "starts a process without the C library's fork, vfork or posix_spawn, "
                           "so its own instructions would be counted twice. Gate on time or on "
                           "the hardware's instructions");
    *total = ledger.instructions;
    return TRUE;
}
