/* Every module is read from a .pyc in the driver's bytecode folder. */
#include "../driver.h"

const Strategy strategy = {.configure = embedded_configure};
