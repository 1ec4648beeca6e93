/* One thread is the tracer, so that the launcher's client can wait for a run as it always does.
 * Unlike seccomp's notifications, a ptrace stop never makes a system call fail with EINTR. */
#include "watch.h"

#include "../../paths.h"
#include "build_steps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    guint run; /* that started it */
    gboolean has_ended;
    char *last_read; /* the last file that it opened, or tried to */
    /* git looks at every file, reads any with a new time, and makes nothing of it. */
    gboolean is_git;
} Task;

struct Watch {
    WatchSettings settings;
    Launcher *launcher;
    GPid launcher_pid;
    GThread *tracer;
    GAsyncQueue *attached; /* carries the errno of attaching, plus 1 */

    GMutex lock; /* of all that follows */
    GHashTable *tasks;
    guint run;
    GPid program; /* the first process of the run */
    Footprint *footprint;
    char *forbidden;
    StepLog *steps; /* nullptr unless it watches a build */
};

static void task_free(gpointer task)
{
    g_free(((Task *)task)->last_read);
    g_free(task);
}

/* A new task's first stop can come before its parent's report of it. */
static Task *task_of(Watch *watch, GPid id)
{
    Task *task = g_hash_table_lookup(watch->tasks, GINT_TO_POINTER(id));
    if (!task) {
        task = g_new0(Task, 1);
        task->run = watch->run;
        g_hash_table_insert(watch->tasks, GINT_TO_POINTER(id), task);
    }
    return task;
}

static void count_what_is_left(Watch *watch)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->tasks);
    for (gpointer id, value; g_hash_table_iter_next(&each, &id, &value);) {
        const Task *task = value;
        if (task->has_ended || GPOINTER_TO_INT(id) == watch->launcher_pid)
            continue;
        if (task->run == watch->run)
            watch->footprint->left_running++;
        else
            watch->footprint->survivors++;
    }
}

static void on_end(Watch *watch, GPid id)
{
    task_of(watch, id)->has_ended = TRUE;
    if (watch->steps)
        step_log_end(watch->steps, id);
    if (id == watch->program)
        count_what_is_left(watch);
}

static GPid event_subject(GPid id)
{
    unsigned long subject = 0;
    ptrace(PTRACE_GETEVENTMSG, id, nullptr, &subject);
    return (GPid)subject;
}

static void on_new_task(Watch *watch, GPid parent, int event)
{
    GPid id = event_subject(parent);
    Task *task = task_of(watch, id);
    if (watch->steps && !task->has_ended)
        step_log_start(watch->steps, parent, id, event == PTRACE_EVENT_CLONE);
    if (parent == watch->launcher_pid) {
        watch->program = id;
        if (task->has_ended)
            count_what_is_left(watch);
        return;
    }
    task->run = task_of(watch, parent)->run;
    if (task->run != watch->run)
        return;
    if (event == PTRACE_EVENT_CLONE)
        watch->footprint->threads++;
    else
        watch->footprint->processes++;
}

static void on_exec(Watch *watch, GPid id)
{
    /* The launcher's own may still be under way when the tracer attaches. */
    if (id == watch->launcher_pid)
        return;
    /* A thread that calls exec takes over its process's id, and its own never reports an end. */
    GPid former = event_subject(id);
    if (former != id)
        task_of(watch, former)->has_ended = TRUE;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", id);
    g_autofree char *executable = g_file_read_link(link, nullptr);
    task_of(watch, id)->is_git = executable && g_str_equal(path_name(executable), "git");
    if (executable && task_of(watch, id)->run == watch->run)
        footprint_add(watch->footprint, executable, USE_READ | USE_EXECUTED);
    if (executable && watch->steps)
        step_log_exec(watch->steps, id, executable);
}

/* Such a .pyc is valid, and its source is read only to be hashed. */
static gboolean is_hash_based(const char *pyc)
{
    guint8 header[8] = {};
    int fd = open(pyc, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    ssize_t count = read(fd, header, sizeof header);
    close(fd);
    return count == sizeof header && (header[4] & 1);
}

/* Every Python, and pytest too, opens a source straight after its .pyc only to compile it. */
static gboolean is_about_to_compile(const Task *task, const char *source)
{
    if (!task->last_read || !g_str_has_suffix(task->last_read, ".pyc") ||
        !g_str_has_suffix(source, ".py"))
        return FALSE;
    const char *name = path_name(source);
    gsize stem_and_dot = strlen(name) - strlen("py");
    return strncmp(path_name(task->last_read), name, stem_and_dot) == 0 &&
           !is_hash_based(task->last_read);
}

static void kill_all_tasks(Watch *watch)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->tasks);
    for (gpointer id, task; g_hash_table_iter_next(&each, &id, &task);)
        if (!((Task *)task)->has_ended && GPOINTER_TO_INT(id) != watch->launcher_pid)
            kill(GPOINTER_TO_INT(id), SIGKILL);
}

static gboolean is_allowed(const Watch *watch, Access access)
{
    const Guard *guard = &watch->settings.guard;
    if ((access.use & USE_WRITTEN) && guard->may_write)
        return guard->may_write(access, watch->footprint, guard->data);
    if ((access.use & (USE_CONNECTED | USE_REMOTE | USE_CLAIMED)) && guard->may_reach)
        return guard->may_reach(access, watch->footprint, guard->data);
    return TRUE;
}

static Use note_in_build(Watch *watch, GPid id, Access access)
{
    if (access.use & USE_READ)
        footprint_set_readings(watch->footprint, access.path,
                               footprint_readings(watch->footprint, access.path) + 1);
    return step_log_access(watch->steps, id, access) ? USE_UPDATED : 0;
}

static void on_access(Watch *watch, GPid id, Access access)
{
    if (!is_allowed(watch, access)) {
        if (!watch->forbidden)
            watch->forbidden = g_strdup(access.path);
        kill_all_tasks(watch); /* the kernel skips the call of a task that is dying */
        return;
    }
    GHashTable *hidden = watch->settings.guard.hidden;
    if (hidden && g_hash_table_contains(hidden, access.path)) {
        syscalls_fail(id, ENOENT);
        access.use = USE_MISSING;
    }
    Task *task = task_of(watch, id);
    if (watch->steps && task->is_git && !(access.use & (USE_READ | USE_WRITTEN)))
        return;
    if (watch->steps && !task->is_git)
        access.use |= note_in_build(watch, id, access);
    if ((access.use & USE_READ) && is_about_to_compile(task, access.path))
        access.use |= USE_COMPILED;
    if (access.use & (USE_READ | USE_MISSING)) {
        g_free(task->last_read);
        task->last_read = g_strdup(access.path);
    }
    if (task->run == watch->run)
        footprint_add(watch->footprint, access.path, access.use);
    if (access.alias)
        g_hash_table_insert(watch->footprint->aliases, g_strdup(access.path),
                            g_strdup(access.alias));
}

static void on_syscall(Watch *watch, GPid id)
{
    Access accesses[MAX_ACCESSES];
    syscalls_read(id, accesses);
    for (int i = 0; i < MAX_ACCESSES; i++) {
        if (accesses[i].path)
            on_access(watch, id, accesses[i]);
        g_free(accesses[i].path);
        g_free(accesses[i].alias);
    }
}

static void on_stop(Watch *watch, GPid id, int status)
{
    int event = status >> 16, number = WSTOPSIG(status);
    task_of(watch, id)->has_ended = FALSE; /* its id may be that of one that has ended */
    if (event == PTRACE_EVENT_SECCOMP)
        on_syscall(watch, id);
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(watch, id);
    else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
             event == PTRACE_EVENT_CLONE)
        on_new_task(watch, id, event);

    gboolean is_job_control = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    long signal_to_deliver = event ? 0 : number;
    ptrace(is_job_control ? PTRACE_LISTEN : PTRACE_CONT, id, nullptr, signal_to_deliver);
}

static gpointer trace(gpointer data)
{
    Watch *watch = data;
    long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                   PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    int problem = ptrace(PTRACE_SEIZE, watch->launcher_pid, nullptr, options) < 0 ? errno : 0;
    g_async_queue_push(watch->attached, GINT_TO_POINTER(problem + 1));
    int status;
    for (GPid id; (id = waitpid(-1, &status, __WALL | __WNOTHREAD)) > 0;) {
        g_mutex_lock(&watch->lock);
        if (WIFSTOPPED(status))
            on_stop(watch, id, status);
        else
            on_end(watch, id);
        g_mutex_unlock(&watch->lock);
    }
    return nullptr;
}

Watch *watch_new(const WatchSettings *settings, GError **error)
{
    g_autoptr(GBytes) filter = syscalls_filter(error);
    Launcher *launcher = filter ? launcher_new(settings->streams, error) : nullptr;
    if (!launcher)
        return nullptr;
    launcher_set_filter(launcher, filter);
    g_autoptr(Watch) watch = g_new(Watch, 1);
    *watch = (Watch){
        .settings = *settings,
        .steps = settings->build_folder ? step_log_new(settings->build_folder) : nullptr,
        .launcher = launcher,
        .launcher_pid = launcher_pid(launcher),
        .attached = g_async_queue_new(),
        .tasks = g_hash_table_new_full(nullptr, nullptr, nullptr, task_free),
        .footprint = footprint_new(),
    };
    g_mutex_init(&watch->lock);
    watch->tracer = g_thread_new("tracer", trace, watch);
    int problem = GPOINTER_TO_INT(g_async_queue_pop(watch->attached)) - 1;
    if (problem) {
        (void)FAIL(error,
                   "cannot watch what programs do, which a fair comparison needs (ptrace: %s). "
                   "Run startbench outside any debugger, with kernel.yama.ptrace_scope at most 1; "
                   "give a container --cap-add SYS_PTRACE",
                   g_strerror(problem));
        return nullptr;
    }
    return g_steal_pointer(&watch);
}

void watch_free(Watch *watch)
{
    launcher_free(watch->launcher);
    g_mutex_lock(&watch->lock);
    kill_all_tasks(watch); /* there are some only if the launcher itself was killed */
    g_mutex_unlock(&watch->lock);
    g_thread_join(watch->tracer);
    g_async_queue_unref(watch->attached);
    g_mutex_clear(&watch->lock);
    g_hash_table_unref(watch->tasks);
    footprint_free(watch->footprint);
    g_free(watch->forbidden);
    g_clear_pointer(&watch->steps, step_log_free);
    g_free(watch);
}

Launcher *watch_launcher(const Watch *watch)
{
    return watch->launcher;
}

gboolean watch_is_busy(Watch *watch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->tasks);
    for (gpointer id, task; g_hash_table_iter_next(&each, &id, &task);)
        if (!((Task *)task)->has_ended && GPOINTER_TO_INT(id) != watch->launcher_pid)
            return TRUE;
    return FALSE;
}

Footprint *watch_take(Watch *watch)
{
    g_mutex_lock(&watch->lock);
    Footprint *footprint = watch->footprint;
    watch->footprint = footprint_new();
    watch->program = 0;
    watch->run++;
    g_mutex_unlock(&watch->lock);
    return footprint;
}

const char *watch_forbidden(const Watch *watch)
{
    return watch->forbidden;
}

void watch_add_steps(Watch *watch, GPtrArray *steps)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->lock);
    FOR_EACH (BuildStep, step, step_log_steps(watch->steps))
        if (g_hash_table_size(step->inputs) && g_hash_table_size(step->outputs))
            build_steps_share(steps, step);
}
