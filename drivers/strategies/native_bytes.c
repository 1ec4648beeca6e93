/* For the study: 3.12's own frozen modules, unmarshalled though it holds them deep-frozen too. */
#include "../driver.h"

static PyStatus configure(PyConfig *config)
{
    compat_forget_deep_frozen();
    return use_bytecode_folder(config);
}

const Strategy strategy = {.configure = configure};
