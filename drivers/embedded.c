/* Serves the modules in the driver's tables.
 *
 * Those that CPython itself freezes go through its frozen importer, as they do in the real
 * executable. That importer would give the others a made-up __file__ and no package data, so they
 * keep a true SourceFileLoader, and only its two costly steps are replaced: the search of the
 * disk, and get_code. */
#include "driver.h"

static PyObject *(*load_code)(const EmbeddedModule *module);

PyStatus use_bytecode_folder(PyConfig *config)
{
    return PyConfig_SetBytesString(config, &config->pycache_prefix, tables.bytecode_folder);
}

PyStatus embedded_configure(PyConfig *config)
{
    struct _frozen *table = calloc(tables.frozen_count + 1, sizeof *table);
    if (!table)
        return PyStatus_NoMemory();
    for (int i = 0; i < tables.frozen_count; i++) {
        const EmbeddedModule *module = &tables.modules[i];
        table[i].name = module->name;
        table[i].code = module->bytes;
        table[i].size = module->size;
    }
    compat_replace_frozen(config, table);
    return use_bytecode_folder(config);
}

const EmbeddedModule *embedded_find_frozen(const char *name)
{
    for (int i = 0; i < tables.frozen_count; i++)
        if (strcmp(tables.modules[i].name, name) == 0)
            return &tables.modules[i];
    return nullptr;
}

/* An object that is not text matches nothing, and is left for importlib to complain about. */
static const char *text_of(PyObject *object)
{
    const char *text = object ? PyUnicode_AsUTF8(object) : nullptr;
    if (!text)
        PyErr_Clear();
    return text ? text : "";
}

static int compare_file(const void *file, const void *module)
{
    return strcmp(file, ((const EmbeddedModule *)module)->file);
}

static int compare_name(const void *name, const void *index)
{
    return strcmp(name, tables.modules[*(const int *)index].name);
}

static PyObject *importer_attribute(const char *name)
{
    return PyDict_GetItemString(PyModule_GetDict(loaded_module("_frozen_importlib_external")),
                                name);
}

/* A subclass may transform the code that it loads, so only the class itself is served. */
static PyObject *get_code(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *loader = PyTuple_GET_SIZE(args) ? PyTuple_GET_ITEM(args, 0) : Py_None;
    const EmbeddedModule *module = nullptr;
    if ((PyObject *)Py_TYPE(loader) == importer_attribute("SourceFileLoader")) {
        PyObject *path = PyObject_GetAttrString(loader, "path");
        module = bsearch(text_of(path), tables.modules + tables.frozen_count,
                         tables.count - tables.frozen_count, sizeof *module, compare_file);
        Py_XDECREF(path);
    }
    return module ? load_code(module) : PyObject_Call(original, args, keywords);
}

static int is_searched(const char *folder, PyObject *path)
{
    PyObject *entries = path == Py_None ? PySys_GetObject("path") : path;
    if (!entries || !PyList_Check(entries))
        return 0;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(entries); i++)
        if (strcmp(text_of(PyList_GET_ITEM(entries, i)), folder) == 0)
            return 1;
    return 0;
}

static PyObject *make_spec(PyObject *name, const EmbeddedModule *module)
{
    PyObject *file = PyUnicode_FromString(module->file);
    PyObject *loader =
        file ? PyObject_CallFunction(importer_attribute("SourceFileLoader"), "OO", name, file)
             : nullptr;
    const char *base = strrchr(module->file, '/');
    PyObject *keywords = nullptr;
    if (loader && strcmp(base, "/__init__.py") == 0)
        keywords = Py_BuildValue("{sOs[s#]}", "loader", loader, "submodule_search_locations",
                                 module->file, (Py_ssize_t)(base - module->file));
    else if (loader)
        keywords = Py_BuildValue("{sOsO}", "loader", loader, "submodule_search_locations", Py_None);
    PyObject *args = keywords ? PyTuple_Pack(2, name, file) : nullptr;
    PyObject *spec =
        args ? PyObject_Call(importer_attribute("spec_from_file_location"), args, keywords)
             : nullptr;
    Py_XDECREF(args);
    Py_XDECREF(keywords);
    Py_XDECREF(loader);
    Py_XDECREF(file);
    return spec;
}

static PyObject *find_spec(PyObject *original, PyObject *args, PyObject *keywords)
{
    if (PyTuple_GET_SIZE(args) >= 2) {
        PyObject *name = PyTuple_GET_ITEM(args, 0);
        const int *index =
            bsearch(text_of(name), tables.by_name, tables.named_count, sizeof *index, compare_name);
        if (index && is_searched(tables.modules[*index].folder, PyTuple_GET_ITEM(args, 1)))
            return make_spec(name, &tables.modules[*index]);
    }
    return PyObject_Call(original, args, keywords);
}

int embedded_serve(PyObject *(*load)(const EmbeddedModule *module))
{
    if (tables.count == tables.frozen_count)
        return 0;
    load_code = load;
    if (hook_method(importer_attribute("SourceFileLoader"), "get_code", get_code) < 0)
        return -1;
    return hook_function(importer_attribute("PathFinder"), "find_spec", find_spec);
}
