#include "homes.h"

/* A path starts where no name has just ended, as in "3.13/root/pyc", or else after an option. */
#define PATH_START "(?:(?<![\\w.~+-])|(?<=-[A-Za-z]))"
#define NAME_END "(?![\\w-]|\\.\\w)"
#define USUAL_HOMES "/home/[\\w.@-]*\\w|/root"

typedef struct {
    char *own; /* $HOME, or nullptr if it is no folder that could name a user */
    GRegex *pattern;
} Homes;

static char *own_home()
{
    const char *home = g_getenv("HOME");
    if (!home || !g_path_is_absolute(home) || !g_utf8_validate(home, -1, nullptr))
        return nullptr;
    g_autofree char *folder = g_canonicalize_filename(home, nullptr);
    if (!*g_path_skip_root(folder))
        return nullptr;
    return g_steal_pointer(&folder);
}

static const Homes *known_homes()
{
    static Homes homes;
    if (homes.pattern)
        return &homes;
    homes.own = own_home();
    g_autofree char *own = g_regex_escape_string(homes.own ? homes.own : "/root", -1);
    g_autofree char *pattern = g_strdup_printf(PATH_START "(?:%s|" USUAL_HOMES ")" NAME_END, own);
    homes.pattern = g_regex_new(pattern, 0, 0, nullptr);
    return &homes;
}

/* Far cheaper than the pattern, and false of nearly every string of a result. */
static gboolean may_name_home(const char *text)
{
    if (!strchr(text, '/'))
        return FALSE;
    const char *own = known_homes()->own;
    return strstr(text, "/home/") || strstr(text, "/root") || (own && strstr(text, own));
}

char *text_without_homes(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (!may_name_home(valid))
        return g_steal_pointer(&valid);
    char *hidden = g_regex_replace_literal(known_homes()->pattern, valid, -1, 0, "~", 0, nullptr);
    /* Matching fails only at one of PCRE's limits. */
    return hidden ? hidden : g_strdup("~");
}

/* Every key is set anew, which keeps their order. */
static void rename_keys(json_t *object)
{
    g_autoptr(json_t) before = json_copy(object);
    json_object_clear(object);
    const char *key;
    json_t *value;
    json_object_foreach (before, key, value) {
        g_autofree char *hidden = text_without_homes(key);
        json_object_set(object, hidden, value);
    }
}

static void hide_in_object(json_t *object)
{
    gboolean must_rename = FALSE;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        json_hide_homes(value);
        if (may_name_home(key))
            must_rename = TRUE;
    }
    if (must_rename)
        rename_keys(object);
}

void json_hide_homes(json_t *value)
{
    if (json_is_object(value)) {
        hide_in_object(value);
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            json_hide_homes(json_array_get(value, i));
    } else if (json_is_string(value) && may_name_home(json_string_value(value))) {
        g_autofree char *hidden = text_without_homes(json_string_value(value));
        json_string_set(value, hidden);
    }
}
