/* Starts the probe, and follows the interpreter through its phases. */
#include "probe.h"

#include "../phase_names.h"

#include <string.h>

/* In the order in which they come. Path configuration interrupts the import bootstrap, so two
 * stages are of that phase. */
typedef enum {
    CORE,
    BOOTSTRAP,
    PATHS,
    IMPORTERS,
    ENCODINGS,
    SITE,
    PROGRAM,
    FINALIZE,
    EXIT,
} Stage;

static const Phase phase_of[] = {
    [CORE] = PHASE_CORE,           [BOOTSTRAP] = PHASE_BOOTSTRAP, [PATHS] = PHASE_PATHS,
    [IMPORTERS] = PHASE_BOOTSTRAP, [ENCODINGS] = PHASE_ENCODINGS, [SITE] = PHASE_SITE,
    [PROGRAM] = PHASE_PROGRAM,     [FINALIZE] = PHASE_FINALIZE,   [EXIT] = PHASE_EXIT,
};

/* An empty module is some 120 bytes; importlib's bootstrap is some 50,000. */
enum {
    STUB_BYTES = 1024
};

static const char RUN_EVENT[] = "cpython.run_";

static Stage stage;
static bool running, imp_exists, bootstrap_unmarshalled;
static ModuleInit original_imp_init;
static PyObject *(*original_bootstrap_code)();

static bool enter(Stage next)
{
    if (next <= stage)
        return false;
    stage = next;
    log_record(RECORD_PHASE, phase_name(phase_of[next]), nullptr);
    return true;
}

static void enter_finalization()
{
    sampler_stop();
    enter(FINALIZE);
    garbage_watch_finalization();
}

static void enter_program()
{
    if (!enter(PROGRAM))
        return;
    log_executable();
    sampler_start();
    if (hook_finalization(enter_finalization) < 0)
        PyErr_Clear();
}

/* The text of -c may hold a secret. */
static void on_run(const char *what, PyObject *args)
{
    char name[TEXT_BYTES] = "-c";
    enter_program();
    if (strcmp(what, "command") != 0)
        text_of(argument(args, 0), name, sizeof name);
    log_record(RECORD_PROGRAM, name, nullptr);
}

/* A timed run needs no later event. */
static void on_main_code()
{
    if (log_is_detailed())
        return;
    audit_retire();
    sampler_expect_body();
}

static void on_import_begins(const char *name)
{
    enter(IMPORTERS);
    if (stage < ENCODINGS && strcmp(name, "encodings") == 0)
        enter(ENCODINGS);
    else if (strcmp(name, "site") == 0 && enter(SITE))
        sampler_start();
}

static void on_import_ends(const char *name)
{
    if (stage == SITE && strcmp(name, "site") == 0)
        enter_program();
}

/* The first event after importlib's bootstrap: getpath's code, or on 3.10 the first import. */
static void after_bootstrap(Stage next)
{
    bool first = stage < PATHS;
    if (!enter(next) || !first)
        return;
    if (log_is_detailed())
        log_record(RECORD_MODULE, "_frozen_importlib", bootstrap_unmarshalled ? "frozen" : "static",
                   "", "", nullptr);
    imports_watch((ImportListener){.begins = on_import_begins, .ends = on_import_ends});
}

static void on_unmarshal(PyObject *args)
{
    if (stage >= IMPORTERS) {
        imports_saw_unmarshal();
    } else if (imp_exists) {
        after_bootstrap(PATHS);
    } else {
        enter(BOOTSTRAP);
        bootstrap_unmarshalled |= log_is_detailed() && PyBytes_Size(argument(args, 0)) > STUB_BYTES;
    }
}

static int audit(const char *event, PyObject *args, void *data)
{
    if (strcmp(event, "marshal.loads") == 0)
        on_unmarshal(args);
    else if (strcmp(event, "open") == 0)
        imports_saw_open();
    else if (strcmp(event, "compile") == 0)
        imports_saw_compile();
    else if (strcmp(event, "cpython._PySys_ClearAuditHooks") == 0)
        audit_retire();
    else if (strncmp(event, RUN_EVENT, strlen(RUN_EVENT)) == 0)
        on_run(event + strlen(RUN_EVENT), args);
    else if (stage == PROGRAM && strcmp(event, "exec") == 0)
        on_main_code();
    else if (stage < IMPORTERS && strcmp(event, "import") == 0)
        after_bootstrap(IMPORTERS);
    else if (stage == SITE && strcmp(event, "os.listdir") == 0)
        site_watch();
    return 0;
}

static PyObject *init_imp()
{
    enter(BOOTSTRAP);
    imp_exists = true;
    return original_imp_init();
}

static PyObject *get_bootstrap_code()
{
    enter(BOOTSTRAP);
    return original_bootstrap_code();
}

/* On 3.11 and 3.12 the bootstrap is deep-frozen, and no audit event marks its start. */
static void watch_deep_frozen_bootstrap()
{
    static struct _frozen table[8];
    for (int i = 0; i < 7 && _PyImport_FrozenBootstrap[i].name; i++)
        table[i] = _PyImport_FrozenBootstrap[i];
    original_bootstrap_code = table[0].get_code;
    if (original_bootstrap_code)
        table[0].get_code = get_bootstrap_code;
    _PyImport_FrozenBootstrap = table;
}

[[gnu::constructor]] static void start()
{
    if (!Py_GetVersion || !PySys_AddAuditHook || !&PyImport_Inittab || !&_PyRuntime)
        return;
    /* By hand, because strtol's pages would be faults that Python itself never takes. */
    int minor = 0;
    for (const char *digit = Py_GetVersion() + strlen("3."); *digit >= '0' && *digit <= '9';
         digit++)
        minor = minor * 10 + *digit - '0';
    if (minor < 10 || !log_open() || !audit_install(audit, minor))
        return;
    running = true;
    log_record(RECORD_PHASE, phase_name(PHASE_CORE), nullptr);
    original_imp_init = hook_imp_init(init_imp);
    if (minor == 11 || minor == 12)
        watch_deep_frozen_bootstrap();
}

[[gnu::destructor]] static void stop()
{
    if (running)
        enter(EXIT);
}
