#include "reading.h"

const char *reading_flaw(Reading reading)
{
    /* No program runs in no time, so this is not a count of zero. */
    if (reading.running_ns == 0)
        return "the host never counted it: name fewer events, stop other profilers, or choose "
               "another kind of core with --cpu";
    /* Scaling it up would assume a steady program, which a start is not. */
    if (reading.running_ns < reading.enabled_ns)
        return "the host counted it for only part of a sample: name fewer events, stop other "
               "profilers, or keep to one kind of core with --cpu";
    return nullptr;
}
