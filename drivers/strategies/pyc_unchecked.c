/* Every module is read from a hash-based .pyc that is never validated against its source. */
#include "../driver.h"

const Strategy strategy = {.configure = embedded_configure};
