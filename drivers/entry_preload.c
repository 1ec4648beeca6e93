/* The entry point of a driver that is preloaded into the real executable and takes over `main`. */
#include "driver.h"

#include <dlfcn.h>

typedef int (*Main)(int, char **);
typedef int (*StartMain)(Main, int, char **, void *, void *, void *, void *);

/* The driver is the first entry, and the program's children must not load it. */
static int leave_preload_list_and_run(int argc, char **argv)
{
    const char *list = getenv("LD_PRELOAD");
    const char *rest = list ? strpbrk(list, ": ") : nullptr;
    if (rest)
        setenv("LD_PRELOAD", rest + 1, 1);
    else
        unsetenv("LD_PRELOAD");
    return driver_main(argc, argv);
}

[[gnu::visibility("default")]] int __libc_start_main(Main main, int argc, char **argv, void *init,
                                                     void *fini, void *loader_fini, void *stack_end)
{
    StartMain start = (StartMain)dlsym(RTLD_NEXT, "__libc_start_main");
    return start(leave_preload_list_and_run, argc, argv, init, fini, loader_fini, stack_end);
}
