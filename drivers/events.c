/* Gets control during initialization without an audit hook, which would slow every import: `_imp`
 * gains an exec slot, and `_imp.is_builtin` sees the name of each top-level import first. */
#include "driver.h"
#include "phases.h"

static ModuleInit original_init;

static int is_name(PyObject *name, const char *expected)
{
    return PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, expected) == 0;
}

static PyObject *is_builtin(PyObject *original, PyObject *args, PyObject *keywords)
{
    static int importers_seen, site_seen;
    PyObject *name = PyTuple_GET_SIZE(args) ? PyTuple_GET_ITEM(args, 0) : Py_None;
    if (!importers_seen && is_name(name, "encodings")) {
        importers_seen = 1;
        if (strategy.importers_ready && strategy.importers_ready() < 0)
            return nullptr;
    } else if (!site_seen && is_name(name, "site")) {
        site_seen = 1;
        /* Under -S the program may import site itself, and then it is the program's time. */
        PyObject *no_site = PyObject_GetAttrString(PySys_GetObject("flags"), "no_site");
        if (!no_site)
            return nullptr;
        if (!PyObject_IsTrue(no_site))
            phase_begin(PHASE_SITE);
        Py_DECREF(no_site);
    }
    return PyObject_Call(original, args, keywords);
}

static int exec_imp(PyObject *imp)
{
    if (hook_function(imp, "is_builtin", is_builtin) < 0)
        return -1;
    return strategy.imp_ready ? strategy.imp_ready(imp) : 0;
}

static PyObject *init_imp()
{
    static PyModuleDef def;
    static PyModuleDef_Slot slots[16];
    if (!def.m_name) {
        def = *(PyModuleDef *)original_init();
        def.m_base = (PyModuleDef_Base)PyModuleDef_HEAD_INIT;
        int count = 0;
        for (; def.m_slots[count].slot; count++)
            slots[count] = def.m_slots[count];
        slots[count] = (PyModuleDef_Slot){Py_mod_exec, (void *)exec_imp};
        def.m_slots = slots;
    }
    return PyModuleDef_Init(&def);
}

void events_install()
{
    original_init = hook_imp_init(init_imp);
}
