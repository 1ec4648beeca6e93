/* The entry point of a driver that is an executable, linked against libpython. */
#include "driver.h"

int main(int argc, char **argv)
{
    return driver_main(argc, argv);
}
