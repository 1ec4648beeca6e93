/* A call is judged before it runs, by looking at the disk while its task is stopped. That halves
 * the stops, and lets a forbidden write be prevented. */
#include "syscalls.h"

#include "../../paths.h"

#include <arpa/inet.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <unistd.h>

typedef enum {
    OPENS,     /* its flags follow the path */
    OPENS_HOW, /* a pointer to its flags follows the path */
    EXECUTES,
    EXAMINES,
    OVERWRITES, /* what the path leads to */
    ALTERS,     /* the mode or the times of a name */
    ADDS,       /* a name, unless that exists */
    REMOVES,    /* a name */
    CONNECTS,   /* a socket's address stands in place of the path, and its length follows */
    BINDS,      /* the same */
    LOCKS,      /* a descriptor stands in place of the path */
    CLAIMS,     /* something that has no path, and is known by the call's name */
    RENAMES,    /* the old name and the new, in the same form */
} Effect;

enum {
    NO_FOLDER = -1
};

typedef struct {
    const char *name;
    Effect effect;
    int folder; /* the argument that holds the descriptor which the path is relative to */
    int path;   /* the argument that holds the path */
} Call;

/* libseccomp passes over those that an architecture lacks. */
static const Call calls[] = {
    {"open", OPENS, NO_FOLDER, 0},       {"openat", OPENS, 0, 1},
    {"openat2", OPENS_HOW, 0, 1},        {"execve", EXECUTES, NO_FOLDER, 0},
    {"execveat", EXECUTES, 0, 1},        {"stat", EXAMINES, NO_FOLDER, 0},
    {"lstat", EXAMINES, NO_FOLDER, 0},   {"access", EXAMINES, NO_FOLDER, 0},
    {"newfstatat", EXAMINES, 0, 1},      {"statx", EXAMINES, 0, 1},
    {"faccessat", EXAMINES, 0, 1},       {"faccessat2", EXAMINES, 0, 1},
    {"creat", OVERWRITES, NO_FOLDER, 0}, {"truncate", OVERWRITES, NO_FOLDER, 0},
    {"mkdir", ADDS, NO_FOLDER, 0},       {"mkdirat", ADDS, 0, 1},
    {"symlink", ADDS, NO_FOLDER, 1},     {"symlinkat", ADDS, 1, 2},
    {"link", ADDS, NO_FOLDER, 1},        {"linkat", ADDS, 2, 3},
    {"unlink", REMOVES, NO_FOLDER, 0},   {"unlinkat", REMOVES, 0, 1},
    {"rmdir", REMOVES, NO_FOLDER, 0},    {"connect", CONNECTS, NO_FOLDER, 1},
    {"rename", RENAMES, NO_FOLDER, 0},   {"renameat", RENAMES, 0, 1},
    {"renameat2", RENAMES, 0, 1},        {"bind", BINDS, NO_FOLDER, 1},
    {"flock", LOCKS, NO_FOLDER, 0},      {"fcntl", LOCKS, NO_FOLDER, 0},
    {"semget", CLAIMS, NO_FOLDER, 0},    {"shmget", CLAIMS, NO_FOLDER, 0},
    {"msgget", CLAIMS, NO_FOLDER, 0},    {"mq_open", CLAIMS, NO_FOLDER, 0},
    {"chmod", ALTERS, NO_FOLDER, 0},     {"fchmodat", ALTERS, 0, 1},
    {"utimensat", ALTERS, 0, 1},
};

static void add_rules(scmp_filter_ctx filter, guint row)
{
    const Call *call = &calls[row];
    int number = seccomp_syscall_resolve_name(call->name);
    guint32 stop = SCMP_ACT_TRACE(row);
    if (g_str_equal(call->name, "newfstatat")) {
        /* This is also how glibc does fstat, which names no file. */
        seccomp_rule_add(filter, stop, number, 1, SCMP_A3(SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
    } else if (g_str_equal(call->name, "fcntl")) {
        static const int locking[] = {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW};
        for (gsize i = 0; i < G_N_ELEMENTS(locking); i++)
            seccomp_rule_add(filter, stop, number, 1, SCMP_A1_32(SCMP_CMP_EQ, locking[i]));
    } else {
        seccomp_rule_add(filter, stop, number, 0);
    }
}

GBytes *syscalls_filter(GError **error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (guint row = 0; row < G_N_ELEMENTS(calls); row++)
        add_rules(filter, row);
    int fd = memfd_create("startbench-filter", MFD_CLOEXEC);
    int status = seccomp_export_bpf(filter, fd);
    seccomp_release(filter);
    g_autoptr(GMappedFile) steps = nullptr;
    if (status < 0)
        (void)FAIL(error, "libseccomp could not make a filter: %s", g_strerror(-status));
    else
        steps = g_mapped_file_new_from_fd(fd, FALSE, error);
    close(fd);
    return steps ? g_mapped_file_get_bytes(steps) : nullptr;
}

/* In two pieces, since a read that runs into an unmapped page gives nothing of its piece. */
static gboolean read_memory(GPid task, guint64 address, void *buffer, gsize size)
{
    enum {
        SMALLEST_PAGE = 4096
    };
    gsize first = MIN(size, SMALLEST_PAGE - address % SMALLEST_PAGE);
    struct iovec ours = {buffer, size};
    struct iovec theirs[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    return process_vm_readv(task, &ours, 1, theirs, G_N_ELEMENTS(theirs), 0) > 0;
}

/* The path as this process can follow it, or nullptr for a call on a descriptor. */
static char *read_path(GPid task, int folder, guint64 address)
{
    char path[PATH_MAX + 1] = "";
    if (!read_memory(task, address, path, PATH_MAX) || !*path)
        return nullptr;
    const char *own = path_under(path, "/proc/self");
    if (own)
        return g_strdup_printf("/proc/%d/%s", task, own);
    if (g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/dev/std"))
        return nullptr;
    if (g_path_is_absolute(path))
        return g_strdup(path);
    return folder == AT_FDCWD ? g_strdup_printf("/proc/%d/cwd/%s", task, path)
                              : g_strdup_printf("/proc/%d/fd/%d/%s", task, folder, path);
}

static gboolean is_virtual(const char *path)
{
    gboolean is_device = path_under(path, "/dev") && !path_under(path, "/dev/shm");
    return is_device || path_under(path, "/proc") || path_under(path, "/sys");
}

/* What any number of programs can use at once, and a program's own pipes. */
static gboolean is_anyones_device(const char *path)
{
    static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom",
                                          "/dev/tty",  "/dev/ptmx", "/dev/pts",    "/proc"};
    for (gsize i = 0; i < G_N_ELEMENTS(devices); i++)
        if (path_under(path, devices[i]))
            return TRUE;
    return FALSE;
}

static Use use_of_write(const char *path, gboolean exists)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(exists ? path : folder, W_OK) != 0)
        return exists ? USE_EXAMINED : USE_MISSING;
    return exists ? USE_WRITTEN : USE_WRITTEN | USE_CREATED;
}

static Use use_of_open(const char *path, guint64 flags)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return flags & O_CREAT ? use_of_write(path, FALSE) : USE_MISSING;
    if (S_ISDIR(status.st_mode))
        return USE_EXAMINED | USE_LISTED;
    if (!S_ISREG(status.st_mode) && !(flags & O_PATH))
        return USE_EXAMINED | USE_CLAIMED;
    gboolean fails = (flags & O_CREAT) && (flags & O_EXCL);
    if (fails || (flags & O_PATH))
        return USE_EXAMINED;
    gboolean reads = (flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC);
    gboolean writes = (flags & O_ACCMODE) != O_RDONLY;
    Use use = (reads ? USE_READ : 0) | (writes ? use_of_write(path, TRUE) : 0);
    return (use & USE_WRITTEN) && (flags & O_TRUNC) ? use | USE_REPLACED : use;
}

static Access follow(const char *path, Effect effect, guint64 flags)
{
    Access found = {.path = path_resolved(path)};
    gboolean exists = access(found.path, F_OK) == 0;
    if (effect == EXAMINES)
        found.use = exists ? USE_EXAMINED : USE_MISSING;
    else if (effect == EXECUTES)
        found.use = exists ? USE_READ | USE_EXECUTED : USE_MISSING;
    else if (effect == OVERWRITES)
        found.use = use_of_open(found.path, O_WRONLY | O_CREAT | O_TRUNC);
    else
        found.use = use_of_open(found.path, flags);
    if ((found.use & USE_READ) && !g_str_equal(path, found.path) && !is_virtual(path))
        found.alias = g_canonicalize_filename(path, nullptr);
    return found;
}

/* These calls change a folder's entry, and leave alone what a link there leads to. */
static Access change_entry(const char *path, Effect effect)
{
    Access found = {.path = path_of_entry(path)};
    g_autofree char *folder = g_path_get_dirname(found.path);
    struct stat status;
    gboolean exists = lstat(found.path, &status) == 0;
    gboolean is_futile = exists ? effect == ADDS : effect == REMOVES || effect == ALTERS;
    if (is_futile || access(folder, W_OK) != 0)
        found.use = exists ? USE_EXAMINED : USE_MISSING;
    else if (effect == ALTERS)
        found.use = USE_WRITTEN;
    else
        found.use = USE_WRITTEN | (exists ? USE_REPLACED : USE_CREATED);
    return found;
}

static gboolean is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    in_addr_t host = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return address->ss_family == AF_INET && host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static char *remote_name(const struct sockaddr_storage *address)
{
    const void *host = &((const struct sockaddr_in *)address)->sin_addr;
    if (address->ss_family == AF_INET6)
        host = &((const struct sockaddr_in6 *)address)->sin6_addr;
    char text[INET6_ADDRSTRLEN] = "";
    inet_ntop(address->ss_family, host, text, sizeof text);
    return g_strconcat(REMOTE_PREFIX, text, nullptr);
}

static Access read_socket(GPid task, Effect effect, guint64 pointer, guint64 length)
{
    struct sockaddr_storage address = {};
    read_memory(task, pointer, &address, MIN(length, sizeof(struct sockaddr_un)));
    Use use = effect == BINDS ? USE_CLAIMED : USE_CONNECTED;
    if (address.ss_family == AF_UNIX) {
        const char *name = ((const struct sockaddr_un *)&address)->sun_path;
        return (Access){.path = *name ? g_strdup(name) : g_strconcat("@", name + 1, nullptr),
                        .use = use};
    }
    if (address.ss_family != AF_INET && address.ss_family != AF_INET6)
        return (Access){};
    if (effect == CONNECTS && !is_loopback(&address))
        return (Access){.path = remote_name(&address), .use = USE_REMOTE};
    /* Port 0 asks for any free one, as urllib3 does to see whether IPv6 works. */
    guint port = ntohs(((const struct sockaddr_in *)&address)->sin_port);
    return (Access){.path = port ? g_strdup_printf(TCP_PREFIX "%u", port) : nullptr, .use = use};
}

static Access read_lock(GPid task, int descriptor)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", task, descriptor);
    return (Access){.path = g_file_read_link(link, nullptr), .use = USE_CLAIMED};
}

static Access read_access(GPid task, const Call *call, const uint64_t *arguments, Effect effect)
{
    if (effect == CONNECTS || effect == BINDS)
        return read_socket(task, effect, arguments[call->path], arguments[call->path + 1]);
    if (effect == LOCKS)
        return read_lock(task, (int)arguments[call->path]);
    if (effect == CLAIMS)
        return (Access){.path = g_strdup(call->name), .use = USE_CLAIMED};
    int folder = call->folder == NO_FOLDER ? AT_FDCWD : (int)arguments[call->folder];
    g_autofree char *path = read_path(task, folder, arguments[call->path]);
    if (!path)
        return (Access){};
    guint64 flags = arguments[call->path + 1];
    if (effect == OPENS_HOW)
        read_memory(task, flags, &flags, sizeof flags);
    gboolean changes_entry =
        effect == ALTERS || effect == ADDS || effect == REMOVES || effect == RENAMES;
    Access found = changes_entry ? change_entry(path, effect) : follow(path, effect, flags);
    /* A program that lists the processes may be looking for a copy of itself. */
    if (g_str_equal(found.path, "/proc") && (found.use & USE_LISTED))
        found.use = USE_CLAIMED;
    else if ((found.use & USE_CLAIMED) && !is_anyones_device(found.path))
        return found;
    else if (is_virtual(found.path))
        g_clear_pointer(&found.path, g_free);
    return found;
}

void syscalls_read(GPid task, Access accesses[MAX_ACCESSES])
{
    accesses[0] = accesses[1] = (Access){};
    struct __ptrace_syscall_info stop;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof stop, &stop) < 0 ||
        stop.seccomp.ret_data >= G_N_ELEMENTS(calls))
        return;
    const Call *call = &calls[stop.seccomp.ret_data];
    if (call->effect != RENAMES) {
        accesses[0] = read_access(task, call, stop.seccomp.args, call->effect);
        return;
    }
    accesses[0] = read_access(task, call, stop.seccomp.args, REMOVES);
    accesses[1] = read_access(task, call, stop.seccomp.args + call->path + 1, RENAMES);
}

/* The kernel skips a call whose number has become -1, and returns what the register holds. */
void syscalls_fail(GPid task, int number)
{
    struct user_regs_struct registers = {};
    struct iovec all = {&registers, sizeof registers};
    ptrace(PTRACE_GETREGSET, task, NT_PRSTATUS, &all);
#if defined(__x86_64__)
    registers.orig_rax = -1;
    registers.rax = -number;
#elif defined(__aarch64__)
    ptrace(PTRACE_SETREGSET, task, NT_ARM_SYSTEM_CALL, &(struct iovec){&(int){-1}, sizeof(int)});
    registers.regs[0] = -number;
#else
#error "syscalls_fail does not know this architecture's registers"
#endif
    ptrace(PTRACE_SETREGSET, task, NT_PRSTATUS, &all);
}
