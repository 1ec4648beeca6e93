#include "modules.h"

static json_t *modules_of(const Arm *arm)
{
    return json_object_get(arm->facts, "modules");
}

gboolean modules_are_known(const Arm *one, const Arm *other)
{
    return json_object_size(modules_of(one)) && json_object_size(modules_of(other));
}

GPtrArray *modules_only_in(const Arm *with, const Arm *without)
{
    GPtrArray *names = g_ptr_array_new();
    const char *name;
    json_t *arrival;
    json_object_foreach (modules_of(with), name, arrival)
        if (modules_are_known(with, without) && !json_object_get(modules_of(without), name))
            g_ptr_array_add(names, (char *)name);
    return names;
}

const char *module_importer(const Arm *arm, const char *name)
{
    return json_text_at(json_object_get(arm->facts, "importers"), name);
}
