/* Every module that zipimport can serve is read, as bytecode, from one uncompressed archive. */
#include "../driver.h"

static int put_archive_first()
{
    PyObject *archive = PyUnicode_FromString(tables.archive);
    int status = archive ? PyList_Insert(PySys_GetObject("path"), 0, archive) : -1;
    Py_XDECREF(archive);
    return status;
}

const Strategy strategy = {.configure = embedded_configure, .importers_ready = put_archive_first};
