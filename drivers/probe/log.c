#include "probe.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* A shared mapping needs no flush, so the log is whole however the process ends. */
static LogHeader *header;
static uint32_t process;
static __thread uint32_t thread;

static void fall_silent()
{
    header = nullptr;
}

bool log_open()
{
    const char *path = getenv(PROBE_LOG_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    void *mapping = mmap(nullptr, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapping == MAP_FAILED)
        return false;
    header = mapping;
    /* One call maps the pages that would otherwise be a fault each. */
    madvise(mapping, header->expected_bytes, MADV_POPULATE_WRITE);
    process = getpid();
    pthread_atfork(nullptr, nullptr, fall_silent);
    return true;
}

uint64_t log_now_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void log_record(RecordKind kind, ...)
{
    if (!header)
        return;
    uint64_t now_ns = log_now_ns();
    if (!thread)
        thread = gettid();

    const char *fields[4];
    size_t count = 0, bytes = 0;
    va_list list;
    va_start(list, kind);
    for (const char *field; (field = va_arg(list, const char *)); bytes += strlen(field) + 1)
        fields[count++] = field;
    va_end(list);

    bytes = (bytes + 7) & ~(size_t)7;
    uint64_t at = __atomic_fetch_add(&header->used_bytes, sizeof(Record) + bytes, __ATOMIC_RELAXED);
    if (sizeof *header + at + sizeof(Record) + bytes > LOG_BYTES)
        return;
    Record *record = (Record *)((char *)(header + 1) + at);
    *record = (Record){now_ns, process, thread, 0, bytes};
    char *end = (char *)(record + 1);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, fields[i]) + 1;
    __atomic_store_n(&record->kind, kind, __ATOMIC_RELEASE);
}

bool log_is_detailed()
{
    return header && header->detailed;
}

bool log_is_timed()
{
    return header && !header->detailed;
}

bool log_wants_edges()
{
    return header && header->wants_edges;
}

bool log_has_room()
{
    return header && header->used_bytes < LOG_BYTES / 2;
}

BytecodeWriting log_bytecode_writing()
{
    return header ? header->bytecode : BYTECODE_AS_IS;
}

void log_executable()
{
    if (!log_is_detailed())
        return;
    char executable[TEXT_BYTES] = "";
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0)
        return;
    char abi[16], invoked[TEXT_BYTES], prefix[TEXT_BYTES], name[64],
        library_folder[sizeof prefix + sizeof name];
    snprintf(library_folder, sizeof library_folder, "%s/%s",
             text_of(PySys_GetObject("base_prefix"), prefix, sizeof prefix),
             text_of(PySys_GetObject("platlibdir"), name, sizeof name));
    log_record(RECORD_EXECUTABLE, executable, Py_GetVersion(),
               text_of(PySys_GetObject("abiflags"), abi, sizeof abi), library_folder,
               text_of(PySys_GetObject("executable"), invoked, sizeof invoked), nullptr);
}
