#include "driver.h"
#include "phases.h"

static void check(PyStatus status)
{
    if (PyStatus_Exception(status))
        Py_ExitStatusException(status);
}

static void begin_finalization()
{
    phase_begin(PHASE_FINALIZE);
    if (strategy.finish)
        strategy.finish();
}

int driver_main(int argc, char **argv)
{
    phases_start(PHASE_CORE);
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    /* The interpreter then finds its stdlib, its venv and sys.executable as the real one does. */
    argv[0] = (char *)tables.python;
    check(PyConfig_SetBytesArgv(&config, argc, argv));
    config.write_bytecode = 0;
    check(strategy.configure(&config));
    events_install();

    config._init_main = 0;
    check(Py_InitializeFromConfig(&config));

    phase_begin(PHASE_MAIN);
    check(compat_initialize_main(&config));
    PyConfig_Clear(&config);
    if (hook_finalization(begin_finalization) < 0)
        check(PyStatus_Error("cannot register with atexit"));

    phase_begin(PHASE_PROGRAM);
    return Py_RunMain();
}
