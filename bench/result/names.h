/* Things that are known by name: a list that finds them, and the numbering of repeated names. */
#pragma once

#include "../common.h"

/* Structs in the order of their adding, each found in constant time by its first member, which
 * must be `char *name`. The list owns them. Iterate over `items`, and leave `by_name` alone. */
typedef struct {
    GPtrArray *items;
    GHashTable *by_name;
} NamedList;

NamedList *named_list_new(GDestroyNotify free_item);
/* `list` may be nullptr. */
void named_list_free(NamedList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NamedList, named_list_free)

/* Takes and returns `item`, whose name must be new to the list. */
gpointer named_list_add(NamedList *list, gpointer item);
/* nullptr if there is no such item, or `list` is nullptr. */
gpointer named_list_find(const NamedList *list, const char *name);
/* 0 if `list` is nullptr. */
guint named_list_length(const NamedList *list);

/* The item of a list of texts, such as a result's labels. Both are valid UTF-8. */
typedef struct {
    char *name;
    char *text;
} NamedText;

NamedList *texts_new();
/* Copies both, and replaces any earlier text of that name. */
void texts_set(NamedList *texts, const char *name, const char *text);
/* nullptr if there is none. */
const char *texts_get(const NamedList *texts, const char *name);

/* Hands out each name once. With the separator " #", the second "tool" is "tool #2". */
typedef struct UniqueNames UniqueNames;

UniqueNames *unique_names_new(const char *separator);
void unique_names_free(UniqueNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UniqueNames, unique_names_free)

/* `wanted`, or if that is taken, `wanted` with the first number from 2 that is not. Free it. */
char *unique_names_claim(UniqueNames *names, const char *wanted);
