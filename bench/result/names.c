#include "names.h"

NamedList *named_list_new(GDestroyNotify free_item)
{
    NamedList *list = g_new(NamedList, 1);
    list->items = g_ptr_array_new_with_free_func(free_item);
    list->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return list;
}

void named_list_free(NamedList *list)
{
    if (!list)
        return;
    g_hash_table_unref(list->by_name);
    g_ptr_array_unref(list->items);
    g_free(list);
}

gpointer named_list_add(NamedList *list, gpointer item)
{
    char *name = *(char **)item;
    g_ptr_array_add(list->items, item);
    g_hash_table_insert(list->by_name, name, item);
    return item;
}

gpointer named_list_find(const NamedList *list, const char *name)
{
    return list ? g_hash_table_lookup(list->by_name, name) : nullptr;
}

guint named_list_length(const NamedList *list)
{
    return list ? list->items->len : 0;
}

static void named_text_free(gpointer data)
{
    NamedText *item = data;
    g_free(item->name);
    g_free(item->text);
    g_free(item);
}

NamedList *texts_new()
{
    return named_list_new(named_text_free);
}

void texts_set(NamedList *texts, const char *name, const char *text)
{
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    char *valid_text = g_utf8_make_valid(text, -1);
    NamedText *item = named_list_find(texts, valid_name);
    if (!item) {
        item = g_new0(NamedText, 1);
        item->name = g_steal_pointer(&valid_name);
        named_list_add(texts, item);
    }
    g_free(item->text);
    item->text = valid_text;
}

const char *texts_get(const NamedList *texts, const char *name)
{
    const NamedText *item = named_list_find(texts, name);
    return item ? item->text : nullptr;
}

struct UniqueNames {
    char *separator;
    /* Each name that is taken, with the last number that was put after it. */
    GHashTable *taken;
};

UniqueNames *unique_names_new(const char *separator)
{
    UniqueNames *names = g_new(UniqueNames, 1);
    names->separator = g_strdup(separator);
    names->taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return names;
}

void unique_names_free(UniqueNames *names)
{
    g_free(names->separator);
    g_hash_table_unref(names->taken);
    g_free(names);
}

char *unique_names_claim(UniqueNames *names, const char *wanted)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(names->taken, wanted));
    char *name = g_strdup(wanted);
    while (g_hash_table_contains(names->taken, name)) {
        number++;
        g_free(name);
        name = g_strdup_printf("%s%s%u", wanted, names->separator, number);
    }
    if (number)
        g_hash_table_insert(names->taken, g_strdup(wanted), GUINT_TO_POINTER(number));
    g_hash_table_insert(names->taken, g_strdup(name), GUINT_TO_POINTER(1));
    return name;
}
