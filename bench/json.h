/* jansson, for the edges alone: the reader and writer of results, --json, the exports, the
 * dashboard, and the calls to our own scripts. All between them is typed. */
#pragma once

#include "common.h"

#include <jansson.h>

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

/* Of a list of strings. Free it. */
static inline GStrv json_words(const json_t *array)
{
    GStrv words = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        words[i] = g_strdup(json_string_value(json_array_get(array, i)));
    return words;
}

/* object[key] if it is a string, else nullptr. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Sets nothing if `text` is nullptr. */
static inline void json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

/* Sets nothing if `value` is not finite, since JSON has no such numbers. */
static inline void json_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static inline void json_set_integer(json_t *object, const char *key, gint64 value)
{
    json_object_set_new(object, key, json_integer(value));
}

static inline void json_set_boolean(json_t *object, const char *key, gboolean value)
{
    json_object_set_new(object, key, json_boolean(value));
}
