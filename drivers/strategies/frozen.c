/* Every module is unmarshalled from a byte array in the driver. */
#include "../driver.h"

static PyObject *unmarshal(const EmbeddedModule *module)
{
    return PyMarshal_ReadObjectFromString((const char *)module->bytes, module->size);
}

static int serve()
{
    return embedded_serve(unmarshal);
}

const Strategy strategy = {.configure = embedded_configure, .importers_ready = serve};
