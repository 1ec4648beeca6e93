#include "build_steps.h"

#include "../../paths.h"

typedef struct {
    BuildStep *step;
    gboolean is_tool; /* make or ninja, whose own files are none of a recipe's */
    gboolean is_python;
    gboolean is_under_tool;
} Process;

struct StepLog {
    char *folder;
    GPtrArray *steps;
    GHashTable *processes; /* by the id of each task */
    GHashTable *made_anew; /* files that hold nothing from before the build */
};

static void step_clear(gpointer data)
{
    BuildStep *step = data;
    g_hash_table_unref(step->inputs);
    g_hash_table_unref(step->outputs);
}

static void step_release(gpointer step)
{
    g_rc_box_release_full(step, step_clear);
}

GPtrArray *build_steps_new()
{
    return g_ptr_array_new_with_free_func(step_release);
}

BuildStep *build_steps_add(GPtrArray *steps)
{
    BuildStep *step = g_rc_box_new(BuildStep);
    *step = (BuildStep){.inputs = string_set_new(), .outputs = string_set_new()};
    g_ptr_array_add(steps, step);
    return step;
}

void build_steps_share(GPtrArray *steps, BuildStep *step)
{
    g_ptr_array_add(steps, g_rc_box_acquire(step));
}

gboolean is_build_tool(const char *name)
{
    return g_strv_contains((const char *[]){"make", "gmake", "ninja", nullptr}, name);
}

StepLog *step_log_new(const char *folder)
{
    StepLog *log = g_new(StepLog, 1);
    *log = (StepLog){
        .folder = g_strdup(folder),
        .steps = build_steps_new(),
        .processes = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
        .made_anew = string_set_new(),
    };
    return log;
}

void step_log_free(StepLog *log)
{
    g_free(log->folder);
    g_ptr_array_unref(log->steps);
    g_hash_table_unref(log->processes);
    g_hash_table_unref(log->made_anew);
    g_free(log);
}

/* `parent` may be nullptr. */
static Process *add_process(StepLog *log, const Process *parent, GPid task, gboolean is_thread)
{
    Process *process = g_new0(Process, 1);
    if (parent)
        *process = *parent;
    gboolean is_in_recipe = process->is_under_tool && !process->is_tool && !process->is_python;
    if (!parent || !(is_thread || is_in_recipe))
        process->step = build_steps_add(log->steps);
    process->is_under_tool |= process->is_tool;
    g_hash_table_insert(log->processes, GINT_TO_POINTER(task), process);
    return process;
}

static GPid status_field(const char *status, const char *name)
{
    const char *line = status ? strstr(status, name) : nullptr;
    return line ? (GPid)g_ascii_strtoll(line + strlen(name), nullptr, 10) : 0;
}

/* A task can get to work before its parent's report of it is read. */
static Process *process_of(StepLog *log, GPid task)
{
    Process *known = g_hash_table_lookup(log->processes, GINT_TO_POINTER(task));
    if (known)
        return known;
    g_autofree char *file = g_strdup_printf("/proc/%d/status", task), *status = nullptr;
    g_file_get_contents(file, &status, nullptr, nullptr);
    GPid leader = status_field(status, "\nTgid:");
    GPid parent = leader == task ? status_field(status, "\nPPid:") : leader;
    return add_process(log, g_hash_table_lookup(log->processes, GINT_TO_POINTER(parent)), task,
                       leader != task);
}

void step_log_start(StepLog *log, GPid parent, GPid task, gboolean is_thread)
{
    if (!g_hash_table_contains(log->processes, GINT_TO_POINTER(task)))
        add_process(log, process_of(log, parent), task, is_thread);
}

void step_log_exec(StepLog *log, GPid task, const char *executable)
{
    Process *process = process_of(log, task);
    process->is_tool = is_build_tool(path_name(executable));
    process->is_python = g_str_has_prefix(path_name(executable), "python");
    step_log_access(log, task, (Access){.path = (char *)executable, .use = USE_READ});
}

void step_log_end(StepLog *log, GPid task)
{
    g_hash_table_remove(log->processes, GINT_TO_POINTER(task));
}

gboolean step_log_access(StepLog *log, GPid task, Access access)
{
    const char *file = path_under(access.path, log->folder);
    if (!file || !(access.use & (USE_READ | USE_WRITTEN)))
        return FALSE;
    const Process *process = process_of(log, task);
    if (process->is_tool)
        return FALSE;
    if (!(access.use & USE_WRITTEN)) {
        g_hash_table_add(process->step->inputs, g_strdup(file));
        return FALSE;
    }
    g_hash_table_add(process->step->outputs, g_strdup(file));
    if (g_hash_table_contains(log->made_anew, file))
        return FALSE;
    if (!(access.use & (USE_CREATED | USE_REPLACED)) ||
        g_hash_table_contains(process->step->inputs, file))
        return TRUE;
    g_hash_table_add(log->made_anew, g_strdup(file));
    return FALSE;
}

const GPtrArray *step_log_steps(const StepLog *log)
{
    return log->steps;
}
