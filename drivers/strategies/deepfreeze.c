/* Every module's code is static data beside the driver: an emulation of 3.11's deep-freeze.
 *
 * The frozen table lists empty modules, and `_imp.get_frozen_object` hands out the static code in
 * their place. Only `_frozen_importlib` is loaded before `_imp` exists: its empty module is
 * unmarshalled, and the static code is then run in it. */
#include "../static_objects.h"

#include "../driver.h"
#include "../image.h"

static ImageHead *image;
static char *is_ready;

static PyObject *load(const EmbeddedModule *module)
{
    ptrdiff_t index = module - tables.modules;
    PyObject *code = image->code[index];
    if (is_ready[index])
        return Py_NewRef(code);
    is_ready[index] = 1;
    return static_code_ready(code);
}

static PyObject *get_frozen_object(PyObject *original, PyObject *args, PyObject *keywords)
{
    const char *name;
    PyObject *data;
    if (!PyArg_ParseTuple(args, "s|O", &name, &data))
        return nullptr;
    const EmbeddedModule *module = embedded_find_frozen(name);
    return module ? load(module) : PyObject_Call(original, args, keywords);
}

static int run_bootstrap()
{
    PyObject *globals = PyModule_GetDict(loaded_module("_frozen_importlib"));
    if (PyDict_GetItemString(globals, "_install"))
        return 0;
    PyObject *code = load(embedded_find_frozen("_frozen_importlib"));
    PyObject *done = code ? PyEval_EvalCode(code, globals, globals) : nullptr;
    Py_XDECREF(code);
    Py_XDECREF(done);
    return done ? 0 : -1;
}

static int imp_ready(PyObject *imp)
{
    for (int i = 0; tables.eager && i < tables.count; i++)
        if (!load(&tables.modules[i]))
            return -1;
    return hook_function(imp, "get_frozen_object", get_frozen_object) < 0 ? -1 : run_bootstrap();
}

static int serve()
{
    return embedded_serve(load);
}

static void finish()
{
    if (tables.eager)
        static_code_restore_all();
}

static PyStatus configure(PyConfig *config)
{
    image = image_map(tables.image, tables.image_address);
    if (!image)
        return PyStatus_Error("cannot map the static objects");
    is_ready = calloc(tables.count, 1);
    return is_ready ? embedded_configure(config) : PyStatus_NoMemory();
}

const Strategy strategy = {
    .configure = configure, .imp_ready = imp_ready, .importers_ready = serve, .finish = finish};
