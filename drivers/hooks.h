/* Ways into a running, unmodified interpreter, shared by the drivers and the probe.
 * Functions that return int give 0, or -1 with a Python exception set. */
#pragma once

typedef struct _object PyObject;

/* `original` is the callable that the hook replaced. */
typedef PyObject *(*HookFunction)(PyObject *original, PyObject *args, PyObject *keywords);
typedef PyObject *(*ModuleInit)();

/* Replaces owner.name. A hook adds no Python frame, so tracebacks and stack levels are kept. */
int hook_function(PyObject *owner, const char *name, HookFunction hook);
/* The same for a method of the class `owner`: the instance is args[0]. */
int hook_method(PyObject *owner, const char *name, HookFunction hook);

/* Before initialization: replaces the init function of `_imp` and returns the one it had. */
ModuleInit hook_imp_init(ModuleInit replacement);

/* Has `callback` run once the program's threads and its own atexit handlers have ended. */
int hook_finalization(void (*callback)());

/* A new copy of a built-in module that keeps its state in the interpreter, such as atexit or gc.
 * sys.modules stays as the program would have it. nullptr with an exception set. */
PyObject *private_builtin_module(const char *name);

/* sys.modules[name], borrowed, or nullptr with no exception set. */
PyObject *loaded_module(const char *name);
