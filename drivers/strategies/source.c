/* Every module is compiled from its .py: the driver's bytecode folder is empty. */
#include "../driver.h"

const Strategy strategy = {.configure = embedded_configure};
