/* For the study: the interpreter's own frozen modules, which 3.11 and 3.12 truly deep-freeze. */
#include "../driver.h"

const Strategy strategy = {.configure = use_bytecode_folder};
