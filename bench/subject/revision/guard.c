#include "guard.h"

#include "../../paths.h"

static gboolean is_in_installation(const char *path)
{
    if (g_regex_match_simple("/(site|dist)-packages/|/lib(64)?/python3[.0-9]*t?(/|$)", path,
                             G_REGEX_RAW, 0))
        return TRUE;
    static const char *const parts[] = {"bin",        "lib",        "lib64", "include",
                                        "conda-meta", "pyvenv.cfg", nullptr};
    return path_in_environment(path, parts);
}

static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    const Confinement *confinement = data;
    const char *path = access.path;
    if (side_owns(confinement->side, path))
        return TRUE;
    /* Such as the temporary environment in which pip builds a wheel. */
    if (footprint_has_within(so_far, path, USE_CREATED))
        return TRUE;
    /* Python under -I caches bytecode whatever it is told, as it does for the user. */
    if (path_is_bytecode(path))
        return TRUE;
    return !checkout_own_path(confinement->sides->checkout, path) && !is_in_installation(path);
}

Guard guard_for(const Confinement *confinement)
{
    return (Guard){.may_write = may_write, .data = confinement};
}
