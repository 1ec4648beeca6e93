/* The records of the probe's log (drivers/probe/record.h), and the processes that wrote them. */
#pragma once

#include "../../../drivers/probe/record.h"
#include "../../common.h"

enum {
    EVENT_FIELDS = 4
};

typedef struct {
    Record head;
    const char *field[EVENT_FIELDS]; /* they point into the log; "" where it has none */
} Event;

/* Advances `at`. FALSE at the end, or at a damaged record. */
gboolean event_next(const char **at, const char *end, Event *event);

typedef struct {
    guint32 id;
    guint64 first_ns, last_ns;
    guint events;
    gboolean has_exited; /* as opposed to being killed, or leaving by os._exit */
    const char *program; /* as RECORD_PROGRAM gives it, or nullptr; it points into the log */
} LoggedProcess;

/* Each LoggedProcess, in order of appearance. Unref it. */
GPtrArray *events_processes(const char *at, const char *end);
