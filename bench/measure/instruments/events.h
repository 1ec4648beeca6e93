/* The records of the probe's log (drivers/probe/record.h), and the processes that wrote them. */
#pragma once

#include "../../../drivers/probe/record.h"
#include "../../common.h"

enum {
    EVENT_FIELDS = 5
};

typedef struct {
    Record head;
    const char *field[EVENT_FIELDS]; /* they point into the log; "" where it has none */
} Event;

/* Advances `at`. FALSE at the end, or at a damaged record. */
gboolean event_next(const char **at, const char *end, Event *event);

/* A stretch that a main thread spent almost wholly off the CPU, by its own choice. */
typedef struct {
    guint64 start_ns, end_ns;
} Idle;

typedef struct {
    guint32 id;
    guint64 first_ns, last_ns;
    guint events;
    gboolean has_exited; /* as opposed to being killed, or leaving by os._exit */
    const char *program; /* as RECORD_PROGRAM gives it, or nullptr; it points into the log */
    GArray *idles;       /* Idle, in order */
    guint64 tick_ns;     /* of its last tick */
    GHashTable *threads; /* by id, the guint64 time of each one's last record */
} LoggedProcess;

/* Each LoggedProcess, in order of appearance. Unref it. */
GPtrArray *events_processes(const char *at, const char *end);
