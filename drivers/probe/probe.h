/* The probe: a library that is preloaded into any CPython from 3.10 on, or into a driver, and logs
 * phases, imports, activities and lines. It is inert in every other program. */
#pragma once

#include "../abi.h"
#include "../activity_names.h"
#include "../hooks.h"
#include "record.h"

/* log.c */

/* False where no log was asked for. */
bool log_open();
/* Takes the record's fields, then nullptr. Safe in any thread; silent in a forked child. */
[[gnu::sentinel]] void log_record(RecordKind kind, ...);
bool log_is_detailed();
bool log_is_timed();
bool log_wants_edges();
/* False once the log is half full. Records of which a program may cause millions then stop. */
bool log_has_room();
uint64_t log_now_ns();
BytecodeWriting log_bytecode_writing();
/* Does nothing unless the log is detailed. */
void log_executable();

/* audit.c */

typedef int (*AuditHook)(const char *event, PyObject *args, void *data);

/* Before initialization. False if this interpreter keeps its hooks in a way that is not known, and
 * the hook is then never called. */
bool audit_install(AuditHook hook, int minor_version);
/* Whether the hook was in. */
bool audit_pause();
void audit_resume();
/* For good. It must happen before the interpreter frees its hooks. */
void audit_retire();

/* imports.c */

/* Told of each import that no other import contains. */
typedef struct {
    void (*begins)(const char *name);
    void (*ends)(const char *name);
} ImportListener;

/* Call when importlib's bootstrap is installed and nothing else is. */
void imports_watch(ImportListener listener);
/* What the audit hook saw, which tells how the module that is being fetched arrives. */
void imports_saw_open();
void imports_saw_unmarshal();
void imports_saw_compile();

/* site.c. Call while site runs; does nothing until site has defined its functions. */
void site_watch();

/* edges.c. Does nothing unless the log wants edges. */
void edges_watch();

/* activities.c, garbage.c and sampler.c do nothing unless the log is timed. */

/* Call when a module has been loaded. */
void activities_watch(const char *name, PyObject *module);
/* `thread` is the id of the one that is waited for, or "". */
void operation_begin(Operation operation, const char *thread);
void operation_end();

void garbage_watch();
/* Call as finalization begins. */
void garbage_watch_finalization();

/* Call in the main thread, once Python handles signals. */
void sampler_start();
/* Call just before the main program's code runs. */
void sampler_expect_body();
void sampler_stop();
/* If the first returns true, the second must follow. */
bool sampler_hold_signal();
void sampler_release_signal();

/* watch.c: hooks that leave no exception set. A function that a version lacks costs detail, never
 * the program. `owner` and `module` may be nullptr. */

bool watch_function(PyObject *owner, const char *name, HookFunction hook);
void watch_method(PyObject *module, const char *class, const char *name, HookFunction hook);
/* Hooks a built-in function for the code of one module. */
void watch_builtin_in(PyObject *module, const char *name, HookFunction hook);
/* proxy.c: the same for a function that programs see. `class` may be nullptr. */
void watch_by_proxy(PyObject *module, const char *class, const char *name, HookFunction hook);

/* stack.c */

typedef struct {
    char text[8192];
    size_t length;
} Stack;

typedef enum {
    STACK_OF_CALL,
    STACK_OF_SAMPLE,
    STACK_OF_IMPORT, /* which begins below importlib's own frames */
} StackPurpose;

/* These return the text. No exception may be set. */
const char *stack_capture(Stack *stack, StackPurpose purpose);
const char *stack_of_one_frame(Stack *stack, PyObject *code, int line);
bool frame_is_module_body(PyObject *frame);

/* text.c */

enum {
    TEXT_BYTES = 4096,
    NAME_BYTES = 512,
    NUMBER_BYTES = 24,
};

/* In decimal, into a buffer of NUMBER_BYTES. */
const char *text_of_number(uint64_t number, char *buffer);
/* Copies a str into `buffer`, or "" for anything else. Never leaves an exception set. */
const char *text_of(PyObject *object, char *buffer, size_t size);
const char *text_of_attribute(PyObject *object, const char *name, char *buffer, size_t size);
/* The name of the innermost running module that is not part of the import system, or "". */
const char *text_of_importer(char *buffer, size_t size);
/* args[index], or nullptr with no exception set. */
PyObject *argument(PyObject *args, ssize_t index);
