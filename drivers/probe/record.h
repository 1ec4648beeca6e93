/* The log that the probe writes, which bench/measure/instruments/trace.c reads.
 *
 * The reader makes a zeroed file of LOG_BYTES, and names it in PROBE_LOG_VARIABLE. It holds a
 * LogHeader, then records. Each is followed by its fields, NUL-terminated, padded to 8 bytes. */
#pragma once

#include <stdint.h>

#define PROBE_LOG_VARIABLE "STARTBENCH_PROBE_LOG"

enum {
    LOG_BYTES = 64 << 20
};

/* Whether an untimed run writes .pyc files. */
typedef enum {
    BYTECODE_AS_IS,
    BYTECODE_NEVER,
    BYTECODE_IN_PREFIX, /* even under -B, but only if sys.pycache_prefix is set */
} BytecodeWriting;

typedef struct {
    uint64_t used_bytes; /* of records; past the file's end once it has overflowed */
    uint64_t detailed;   /* set by the reader of an untimed run, for what is marked (detailed) */
    uint64_t expected_bytes; /* set by the reader to what the last run used, or 0 */
    uint64_t bytecode;       /* a BytecodeWriting, set by the reader (detailed) */
    uint64_t wants_edges;    /* set by the reader, beside `detailed` */
} LogHeader;

typedef enum {
    RECORD_PHASE = 1, /* name of the phase that starts; "core" is a process's first record */
    /* step, subject; for an import, the module that asked (detailed) and the stack; for a .pth or
     * .start file, its path */
    RECORD_BEGIN,
    RECORD_END,        /* "failed" or "" */
    RECORD_MODULE,     /* name, arrival, file, flags (detailed) */
    RECORD_OPTIMIZE,   /* sys.flags.optimize, and "B" if it writes no bytecode (detailed) */
    RECORD_EXECUTABLE, /* its real file, sys.version, ABI flags, lib folder, sys.executable
                          (detailed) */
    RECORD_NOT_FOUND,  /* a module that was searched for in vain (detailed) */
    RECORD_PROGRAM,    /* the path of the script, the name given to -m, or "-c" */
    RECORD_EDGE,       /* a module that was asked for, and the stack (edges) */
    RECORD_OPERATION,  /* an Operation as one byte, and the thread that it waits for (timed) */
    /* of a long one: the stack; of a listing also the folder, and its count of entries (timed) */
    RECORD_OPERATION_END,
    RECORD_TICK, /* the stack, and the ns that the thread has waited since the last (timed) */
} RecordKind;

/* A stack has a line of text for each frame, from the innermost out to the nearest of importlib's:
 * one of these letters, the line's number, a space and the file. */
#define FRAME_OF_MODULE 'm'
#define FRAME_OF_FUNCTION 'f'

/* A module's flags. */
#define MODULE_PLAIN_LOADER 'p' /* loaded by SourceFileLoader itself, not by a subclass */
#define MODULE_FROM_ARCHIVE 'z' /* loaded by zipimport, from bytecode or from source */
#define MODULE_INCIDENTAL 'i'   /* imported by the compiler, such as a source file's codec */

typedef struct {
    uint64_t ns; /* CLOCK_MONOTONIC */
    uint32_t process;
    uint32_t thread;
    uint32_t kind;
    uint32_t field_bytes; /* padding included */
} Record;
