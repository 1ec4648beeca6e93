#include "overlay.h"

#include "../../../drivers/overlay/overlay.h"
#include "../../launcher/files.h"
#include "../../paths.h"

static const char *overlay_library()
{
    static char *alias;
    if (!alias) {
        g_autofree char *path = own_file("startbench-overlay.so");
        alias = loader_path(path);
    }
    return alias;
}

Launch *overlay_launch(const Launch *launch, const NamedList *overlay)
{
    g_autoptr(GString) list = g_string_new(nullptr);
    FOR_EACH (const NamedText, file, overlay->items)
        g_string_append_printf(list, "%s\n%s\n", file->name, file->text);
    Launch *shown = launch_copy(launch);
    launch_set_unrecorded(shown, OVERLAY_VARIABLE, list->str);
    launch_prepend(shown, "LD_PRELOAD", overlay_library());
    return shown;
}

gboolean overlay_prove(const NamedList *overlay, const Footprint *footprint, GError **error)
{
    FOR_EACH (const NamedText, file, overlay->items) {
        g_autofree char *original = path_resolved(file->name), *copy = path_resolved(file->text);
        if (footprint_has_loaded(footprint, original) && !footprint_has_loaded(footprint, copy))
            return FAIL(error, "the program reads %s in a way that a copy cannot stand in for",
                        path_name(original));
    }
    return TRUE;
}
