/* Modules arrive as under stock, but only once they are used: python's -X lazy_imports=all. */
#include "../driver.h"

static PyStatus configure(PyConfig *config)
{
#if PY_VERSION_HEX >= 0x030F0000
    config->lazy_imports = 1;
#endif
    return use_bytecode_folder(config);
}

const Strategy strategy = {.configure = configure};
