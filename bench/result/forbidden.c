#include "forbidden.h"

static void link_free(gpointer data)
{
    ChainLink *link = data;
    g_free(link->module);
    g_free(link->where);
    g_free(link);
}

static void forbidden_free(gpointer data)
{
    Forbidden *forbidden = data;
    g_free(forbidden->name);
    g_ptr_array_unref(forbidden->chain);
    g_free(forbidden);
}

GPtrArray *forbidden_list_new()
{
    return g_ptr_array_new_with_free_func(forbidden_free);
}

Forbidden *forbidden_add(GPtrArray *list, const char *name)
{
    Forbidden *forbidden = g_new(Forbidden, 1);
    *forbidden = (Forbidden){
        .name = g_utf8_make_valid(name, -1),
        .chain = g_ptr_array_new_with_free_func(link_free),
    };
    g_ptr_array_add(list, forbidden);
    return forbidden;
}

void forbidden_add_link(Forbidden *forbidden, const char *module, const char *where)
{
    ChainLink *link = g_new(ChainLink, 1);
    *link = (ChainLink){
        .module = g_utf8_make_valid(module, -1),
        .where = where ? g_utf8_make_valid(where, -1) : nullptr,
    };
    g_ptr_array_add(forbidden->chain, link);
}

gboolean forbidden_any_loaded(const GPtrArray *list)
{
    for (guint i = 0; list && i < list->len; i++)
        if (((const Forbidden *)list->pdata[i])->chain->len)
            return TRUE;
    return FALSE;
}
