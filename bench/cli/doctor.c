#include "measuring.h"

static ExitStatus doctor(const Options *options, GError **error)
{
    return EXIT_ERROR;
}

const Verb verb_doctor = {
    .name = "doctor",
    .bit = DOCTOR,
    .operands = "",
    .summary = "Say what works on this host, and what would mislead",
    .description = "Checks counters, pinning, the compiler and the interpreters, and measures how "
                   "small a change this host can resolve. For each PYTHON (by default python3) it "
                   "names what slows every start, and the fix.",
    .examples = {"startbench doctor -p .venv"},
    .run = doctor,
};
