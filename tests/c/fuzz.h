/* Seeded mutation, for the tests of readers. FUZZ_SEED picks other inputs, and FUZZ_SCALE
 * multiplies their number. */
#pragma once

#include <glib.h>

static inline int fuzz_setting(const char *variable)
{
    const char *text = g_getenv(variable);
    return text ? (int)g_ascii_strtoll(text, nullptr, 10) : 1;
}

static inline int fuzz_count(int usual)
{
    return usual * fuzz_setting("FUZZ_SCALE");
}

/* From 0 up to, and without, `count`; 0 if that is 0. */
static inline gsize fuzz_below(gsize count)
{
    return count ? (gsize)g_random_int_range(0, (gint32)count) : 0;
}

#define FUZZ_PICK(array) ((array)[fuzz_below(G_N_ELEMENTS(array))])

/* Each test seeds for itself, so that it fails in the same way when it is run alone. */
static inline void fuzz_begin()
{
    g_random_set_seed(fuzz_setting("FUZZ_SEED"));
}

static inline void fuzz_damage_once(GString *text)
{
    static const char *const words[] = {
        "-",  "0", "9223372036854775807", "e300", ".5", "\\u0000", "\"", "\n", "\\u001b",
        " (", ")", "\xFF\xFF\xFF\xFF"};
    gsize at = fuzz_below(text->len), wanted = fuzz_below(40), count = MIN(wanted, text->len - at);
    g_autofree char *piece = g_memdup2(text->str + at, count + 1);
    gsize kind = fuzz_below(16);
    if (kind == 0)
        g_string_truncate(text, at);
    else if (kind < 3)
        g_string_erase(text, (gssize)at, (gssize)count);
    else if (kind < 5)
        g_string_insert_len(text, (gssize)fuzz_below(text->len), piece, (gssize)count);
    else if (kind < 9)
        g_string_insert(text, (gssize)at, FUZZ_PICK(words));
    else if (text->len)
        text->str[at] = (char)(text->str[at] ^ 1 << fuzz_below(8));
}

/* A damaged copy. Free it. */
static inline GString *fuzz_damaged(const char *bytes, gsize length)
{
    GString *text = g_string_new_len(bytes, (gssize)length);
    for (gsize left = 1 + fuzz_below(3); left > 0; left--)
        fuzz_damage_once(text);
    return text;
}
