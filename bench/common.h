/* What every part of startbench uses. A function that takes a GError sets it exactly when it
 * returns FALSE or NULL, with a message for the user: what failed, on what, and what to try. */
#pragma once

#include <glib.h>
#include <jansson.h>

#define STARTBENCH_VERSION "0.1.0"

#define STARTBENCH_ERROR g_quark_from_static_string("startbench")

/* Sets the error and is FALSE. */
#define FAIL(error, ...) (g_set_error(error, STARTBENCH_ERROR, 0, __VA_ARGS__), FALSE)

/* Declares `item` as each element of a GPtrArray in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(Type, item, array)                                                                \
    for (Type **item##_at = (Type **)(array)->pdata, *item = NULL;                                 \
         (array)->len && item##_at < (Type **)(array)->pdata + (array)->len &&                     \
         (item = *item##_at, TRUE);                                                                \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A new JSON string of any bytes: what is not UTF-8 is replaced. */
static inline json_t *json_text(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static inline json_t *json_text_array(const char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_text(*texts));
    return array;
}

/* object[key] if it is a string, else NULL. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
