/* Wraps the functions behind each activity (activity_names.h) as their modules are loaded, and logs
 * each call. */
#include "probe.h"

#include <string.h>

enum {
    /* Finding the line of a shorter call would cost too large a part of it. */
    LONG_CALL_NS = 100000
};

void operation_begin(Operation operation, const char *thread)
{
    const char code[] = {(char)operation, '\0'};
    log_record(RECORD_OPERATION, code, thread, nullptr);
}

void operation_end()
{
    log_record(RECORD_OPERATION_END, nullptr);
}

/* Apart from its caller, which may be on the C stack many times. */
[[gnu::noinline]] static void end_long_call(Operation operation, PyObject *args, PyObject *result)
{
    Stack stack;
    char folder[TEXT_BYTES] = "", entries[NUMBER_BYTES] = "";
    ssize_t count = operation == OPERATION_LISTING ? PyObject_Size(result) : -1;
    PyErr_Clear();
    if (count >= 0) {
        text_of(argument(args, 0), folder, sizeof folder);
        text_of_number(count, entries);
    }
    log_record(RECORD_OPERATION_END, stack_capture(&stack, STACK_OF_CALL), folder, entries,
               nullptr);
}

/* `thread` is the one that is waited for, or "". */
static PyObject *time_call(Operation operation, const char *thread, PyObject *original,
                           PyObject *args, PyObject *keywords)
{
    if (!log_has_room())
        return PyObject_Call(original, args, keywords);
    uint64_t start_ns = log_now_ns();
    operation_begin(operation, thread);
    PyObject *result = PyObject_Call(original, args, keywords);
    if (result && log_now_ns() - start_ns >= LONG_CALL_NS)
        end_long_call(operation, args, result);
    else
        operation_end();
    return result;
}

#define DEFINE_HOOK(name, operation)                                                               \
    static PyObject *name(PyObject *original, PyObject *args, PyObject *keywords)                  \
    {                                                                                              \
        return time_call(operation, "", original, args, keywords);                                 \
    }

DEFINE_HOOK(compile, OPERATION_COMPILE)
DEFINE_HOOK(build_class, OPERATION_CLASS)
DEFINE_HOOK(build_dataclass, OPERATION_DATACLASS)
DEFINE_HOOK(build_attrs_class, OPERATION_ATTRS_CLASS)
DEFINE_HOOK(build_named_tuple, OPERATION_NAMED_TUPLE)
DEFINE_HOOK(call_on_file, OPERATION_FILE_CALL)
DEFINE_HOOK(list_folder, OPERATION_LISTING)
DEFINE_HOOK(fill_finder_cache, OPERATION_FINDER_CACHE)
DEFINE_HOOK(read_metadata, OPERATION_METADATA_FILE)
DEFINE_HOOK(search_metadata, OPERATION_METADATA_SEARCH)
DEFINE_HOOK(compile_regex, OPERATION_REGEX)
DEFINE_HOOK(call_sleep, OPERATION_SLEEP)
DEFINE_HOOK(await_threads, OPERATION_AWAIT_THREAD)
DEFINE_HOOK(spawn, OPERATION_SPAWN)
DEFINE_HOOK(await_child, OPERATION_AWAIT_CHILD)

static PyObject *join_thread(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *thread = argument(args, 0);
    PyObject *id = thread ? PyObject_GetAttrString(thread, "native_id") : nullptr;
    long number = id ? PyLong_AsLong(id) : -1;
    Py_DecRef(id);
    PyErr_Clear();
    char text[NUMBER_BYTES];
    return time_call(OPERATION_AWAIT_THREAD, number > 0 ? text_of_number(number, text) : "",
                     original, args, keywords);
}

/* With a timeout it may be a mere pause, while some thread happens to be busy. */
static PyObject *await_condition(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *timeout = argument(args, 1);
    if (keywords || (timeout && timeout != &_Py_NoneStruct))
        return PyObject_Call(original, args, keywords);
    return await_threads(original, args, keywords);
}

static const struct {
    const char *module;
    const char *class; /* or nullptr */
    const char *name;
    HookFunction hook;
} hooks[] = {
    {"builtins", nullptr, "__build_class__", build_class},
    {"builtins", nullptr, "compile", compile},
    {"builtins", nullptr, "open", call_on_file},
    {"_frozen_importlib_external", "FileFinder", "_fill_cache", fill_finder_cache},
    {"posix", nullptr, "access", call_on_file},
    {"posix", nullptr, "lstat", call_on_file},
    {"posix", nullptr, "open", call_on_file},
    {"posix", nullptr, "readlink", call_on_file},
    {"posix", nullptr, "stat", call_on_file},
    {"posix", nullptr, "listdir", list_folder},
    {"posix", nullptr, "scandir", list_folder},
    {"posix", nullptr, "execv", await_child},
    {"posix", nullptr, "execve", await_child},
    {"posix", nullptr, "fork", spawn},
    {"posix", nullptr, "posix_spawn", spawn},
    {"posix", nullptr, "posix_spawnp", spawn},
    {"posix", nullptr, "system", spawn},
    {"posix", nullptr, "waitpid", await_child},
    {"time", nullptr, "sleep", call_sleep},
    {"_posixsubprocess", nullptr, "fork_exec", spawn},
    {"attr._make", "_ClassBuilder", "build_class", build_attrs_class},
    {"collections", nullptr, "namedtuple", build_named_tuple},
    {"dataclasses", nullptr, "_process_class", build_dataclass},
    {"importlib.metadata", "FastPath", "search", search_metadata},
    {"importlib.metadata", "PathDistribution", "read_text", read_metadata},
    {"importlib_metadata", "FastPath", "search", search_metadata},
    {"importlib_metadata", "PathDistribution", "read_text", read_metadata},
    {"io", nullptr, "open", call_on_file},
    {"re._compiler", nullptr, "compile", compile_regex},
    {"sre_compile", nullptr, "compile", compile_regex},
    {"subprocess", "Popen", "_execute_child", await_child},
    {"subprocess", "Popen", "communicate", await_child},
    {"subprocess", "Popen", "wait", await_child},
    {"threading", nullptr, "_shutdown", await_threads},
    {"threading", "Condition", "wait", await_condition},
    {"threading", "Thread", "join", join_thread},
};

void activities_watch(const char *name, PyObject *module)
{
    for (size_t i = 0; log_is_timed() && i < sizeof hooks / sizeof *hooks; i++)
        if (*hooks[i].module == *name && strcmp(hooks[i].module, name) == 0)
            watch_by_proxy(module, hooks[i].class, hooks[i].name, hooks[i].hook);
}
