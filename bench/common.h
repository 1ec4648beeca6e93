/* What every part of startbench uses. A function that takes a GError sets it exactly when it
 * returns FALSE or nullptr, with a message for the user: what failed, on what, and what to try. */
#pragma once

#include <glib.h>

#define STARTBENCH_VERSION "0.6.0"

/* How much of a commit's hash is shown. */
constexpr int SHORT_HASH = 10;

#define STARTBENCH_ERROR g_quark_from_static_string("startbench")

/* Sets the error and is FALSE. */
#define FAIL(error, ...) (g_set_error(error, STARTBENCH_ERROR, 0, __VA_ARGS__), FALSE)

/* Declares `item` as each element of a GPtrArray in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(Type, item, array)                                                                \
    for (Type **item##_at = (Type **)(array)->pdata, *item = nullptr;                              \
         (array)->len && item##_at < (Type **)(array)->pdata + (array)->len &&                     \
         (item = *item##_at, TRUE);                                                                \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)
