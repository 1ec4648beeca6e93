/* The probe: a library that is preloaded into any CPython from 3.10 on, or into a driver, and logs
 * phases, imports and how each module arrived. It is inert in every other program. */
#pragma once

#include "../abi.h"
#include "../hooks.h"
#include "record.h"

#include <stdbool.h>

/* log.c */

/* False where no log was asked for. */
bool log_open(void);
/* Takes the record's fields, then NULL. Safe in any thread; silent in a forked child. */
__attribute__((sentinel)) void log_record(RecordKind kind, ...);
bool log_is_detailed(void);
BytecodeWriting log_bytecode_writing(void);
/* Does nothing unless the log is detailed. */
void log_executable(void);

/* audit.c */

typedef int (*AuditHook)(const char *event, PyObject *args, void *data);

/* Before initialization. False if this interpreter keeps its hooks in a way that is not known, and
 * the hook is then never called. */
bool audit_install(AuditHook hook, int minor_version);
/* Whether the hook was in. */
bool audit_pause(void);
void audit_resume(void);
/* For good. It must happen before the interpreter frees its hooks. */
void audit_retire(void);

/* imports.c */

/* Told of each import that no other import contains. */
typedef struct {
    void (*begins)(const char *name);
    void (*ends)(const char *name);
} ImportListener;

/* Call when importlib's bootstrap is installed and nothing else is. */
void imports_watch(ImportListener listener);
/* Call while site runs; does nothing until site has defined its functions. */
void imports_watch_site(void);
/* What the audit hook saw, which tells how the module that is being fetched arrives. */
void imports_saw_open(void);
void imports_saw_unmarshal(void);
void imports_saw_compile(void);

/* text.c */

enum {
    TEXT_BYTES = 4096
};

/* Copies a str into `buffer`, or "" for anything else. Never leaves an exception set. */
const char *text_of(PyObject *object, char *buffer, size_t size);
const char *text_of_attribute(PyObject *object, const char *name, char *buffer, size_t size);
/* The name of the innermost running module that is not part of the import system, or "". */
const char *text_of_importer(char *buffer, size_t size);
/* args[index], or NULL with no exception set. */
PyObject *argument(PyObject *args, ssize_t index);
