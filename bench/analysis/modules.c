#include "modules.h"

static gboolean loads_any(const Arm *arm)
{
    if (!arm->modules)
        return FALSE;
    FOR_EACH (const Module, module, arm->modules->items)
        if (module->arrival)
            return TRUE;
    return FALSE;
}

gboolean modules_are_known(const Arm *one, const Arm *other)
{
    return loads_any(one) && loads_any(other);
}

GPtrArray *modules_only_in(const Arm *with, const Arm *without)
{
    GPtrArray *names = g_ptr_array_new();
    if (!modules_are_known(with, without))
        return names;
    FOR_EACH (const Module, module, with->modules->items)
        if (module->arrival && !module_arrival(without, module->name))
            g_ptr_array_add(names, module->name);
    return names;
}

const char *module_arrival(const Arm *arm, const char *name)
{
    const Module *module = named_list_find(arm->modules, name);
    return module ? module->arrival : nullptr;
}

const char *module_importer(const Arm *arm, const char *name)
{
    const Module *module = named_list_find(arm->modules, name);
    return module ? module->importer : nullptr;
}
