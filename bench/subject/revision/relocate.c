#include "relocate.h"

#include "../../paths.h"
#include "git.h"

#define ENDS_A_PATH ":;,'\" \t\n"

/* Whether a path could begin after this text, as /app does not in /home/app. */
static gboolean starts_path(const GString *before)
{
    return g_regex_match_simple("(^|[" ENDS_A_PATH "=(@]|://|(^|\\s)-\\w)\\z", before->str,
                                G_REGEX_RAW, 0);
}

/* Moves each mention of the checkout inside a list, an option or a shell script. */
static char *moved_text(const char *text, const Checkout *checkout, const Side *side)
{
    GString *moved = g_string_new(nullptr);
    gsize length = strlen(checkout->top);
    for (const char *at; (at = strstr(text, checkout->top)); text = at + length) {
        g_autofree char *path = g_strndup(at, length + strcspn(at + length, ENDS_A_PATH));
        g_string_append_len(moved, text, at - text);
        gboolean moves = starts_path(moved) && checkout_own_path(checkout, path);
        g_string_append(moved, moves ? side->root : checkout->top);
    }
    return g_string_free(g_string_append(moved, text), FALSE);
}

static char *moved_path(const char *word, const Checkout *checkout, const Side *side)
{
    g_autofree char *typed = g_canonicalize_filename(word, nullptr);
    g_autofree char *entry = path_of_entry(typed), *real = path_resolved(word);
    /* What is in the side already is its own, be it a venv that the build made. */
    const char *inside = path_under(typed, checkout->top);
    g_autofree char *copy = inside ? side_path(side, inside) : nullptr;
    if (copy && g_file_test(copy, G_FILE_TEST_EXISTS)) {
        gboolean stays_inside = !g_path_is_absolute(word) && !strstr(word, "..");
        return stays_inside ? g_strdup(word) : g_steal_pointer(&copy);
    }
    const char *own = checkout_own_path(checkout, entry);
    if (!own)
        own = checkout_own_path(checkout, real);
    return own ? side_path(side, own) : g_steal_pointer(&typed);
}

static char *moved_word(const char *word, const Checkout *checkout, const Side *side)
{
    if (strchr(word, '/') && g_file_test(word, G_FILE_TEST_EXISTS))
        return moved_path(word, checkout, side);
    return moved_text(word, checkout, side);
}

/* Each entry may reach the checkout through a link. */
static char *moved_list(const char *list, const Checkout *checkout, const Side *side)
{
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *real = g_path_is_absolute(*entry) ? path_resolved(*entry) : nullptr;
        const char *own = real ? checkout_own_path(checkout, real) : nullptr;
        char *moved = own ? side_path(side, own) : moved_text(*entry, checkout, side);
        g_free(*entry);
        *entry = moved;
    }
    return g_strjoinv(":", entries);
}

static void move_variables(Launch *launch, const Checkout *checkout, const Side *side)
{
    g_auto(GStrv) variables = g_strdupv(launch->environment);
    for (char **variable = variables; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (!parts[0] || !parts[1])
            continue;
        gboolean is_typed = g_environ_getenv(launch->recorded, parts[0]) != nullptr;
        g_autofree char *moved = nullptr;
        if (g_str_has_suffix(parts[0], "PATH") && !strchr(checkout->top, ':'))
            moved = moved_list(parts[1], checkout, side);
        else if (is_typed)
            moved = moved_word(parts[1], checkout, side);
        else
            moved = moved_text(parts[1], checkout, side);
        if (is_typed)
            launch_set(launch, parts[0], moved);
        else
            launch_set_unrecorded(launch, parts[0], moved);
    }
}

/* A program on PATH that is the project's own must not give way to another of its name. */
static void name_own_program(Launch *launch, const Checkout *checkout)
{
    if (strchr(launch->arguments[0], '/') || !launch_resolve(launch, nullptr))
        return;
    g_autofree char *real = path_resolved(launch->file);
    if (checkout_own_path(checkout, real))
        launch_splice(launch, 0, 1, (const char *[]){real, nullptr});
}

Launch *relocate(const Launch *original, const Checkout *checkout, const Side *side)
{
    Launch *launch = launch_copy(original);
    name_own_program(launch, checkout);
    for (guint i = 0; launch->arguments[i]; i++) {
        g_autofree char *moved = moved_word(launch->arguments[i], checkout, side);
        launch_splice(launch, i, 1, (const char *[]){moved, nullptr});
    }
    move_variables(launch, checkout, side);
    git_forget_hook_variables(launch);
    /* uv would point that environment at the copy. */
    launch_set_unrecorded(launch, "UV_PROJECT_ENVIRONMENT", nullptr);
    /* These would leave a venv for each copy in the user's home. */
    launch_set_unrecorded(launch, "POETRY_VIRTUALENVS_IN_PROJECT", "true");
    launch_set_unrecorded(launch, "PIPENV_VENV_IN_PROJECT", "1");
    g_autofree char *here = side_path(side, checkout->here);
    launch_set_directory(launch, here);
    return launch;
}

/* As with any file that a command names, each side reads its own, if the base has one. */
static void move_input(Launch *launch, const Sides *sides, const Side *side)
{
    const char *input = launch->conditions.input;
    const char *own = input ? checkout_own_path(sides->checkout, input) : nullptr;
    if (own && g_hash_table_contains(side->files, own)) {
        g_autofree char *copy = side_path(side, own);
        launch->conditions.input = g_intern_string(copy);
    }
}

Launch *relocate_command(const Sides *sides, const Side *side)
{
    Launch *launch = relocate(sides->request->command, sides->checkout, side);
    move_input(launch, sides, side);
    if (side->venv) {
        g_autofree char *bin = g_build_filename(side->venv, "bin", nullptr);
        launch_prepend(launch, "PATH", bin);
        launch_set(launch, "VIRTUAL_ENV", side->venv);
    }
    return launch;
}
