#include "command.h"

#include <glob.h>

#define QUOTED "\\\\.|'[^']*+'|\"(?:\\\\.|[^\"\\\\]++)*+\"|(?<!\\S)#[^\\n]*+"
/* Matches a pattern outside quotes and comments. */
#define UNQUOTED(pattern) "(?:" QUOTED ")(*SKIP)(*FAIL)|" pattern
#define OPERATOR "[|&;<>`]"
#define VARIABLE "\\$(?=[\\w{(])"
#define WILDCARD_WORD "(?<!\\S)[\\w./-]*+[*?][\\w./*?-]*+(?!\\S)"

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
}

static gboolean names_files(const char *pattern)
{
    glob_t found;
    gboolean matches = glob(pattern, GLOB_NOSORT, nullptr, &found) == 0;
    globfree(&found);
    return matches;
}

/* Taken as plain text, these would have something else measured than the user meant. */
static gboolean refuse_shell_syntax(const char *text, GError **error)
{
    g_autoptr(GRegex) syntax = compile(UNQUOTED(OPERATOR "|" VARIABLE "|" WILDCARD_WORD));
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(syntax, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        if (strpbrk(found, "*?") && !names_files(found))
            continue;
        const char *remedy = "put the command in sh -c '...'";
        if (*found == '<')
            remedy = "give the file with --input FILE";
        else if (*found == '>')
            remedy = "leave it out, since output is discarded (--tty gives it a terminal)";
        return FAIL(error,
                    "commands run without a shell, so the %s in '%s' would be plain text: %s, or "
                    "quote it if that is meant",
                    found, text, remedy);
    }
    return TRUE;
}

static char *with_home_expanded(const char *text)
{
    g_autoptr(GRegex) tilde = compile(UNQUOTED("(?<!\\S)(?:\\w+=)?\\K~(?=/|\\s|$)"));
    g_autofree char *home = g_shell_quote(g_get_home_dir());
    return g_regex_replace_literal(tilde, text, -1, 0, home, 0, nullptr);
}

static gboolean is_assignment(const char *word)
{
    gsize length = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return length && word[length] == '=' && !g_ascii_isdigit(*word);
}

Launch *command_parse(const char *text, GError **error)
{
    g_autofree char *expanded = with_home_expanded(text);
    g_auto(GStrv) words = nullptr;
    g_autoptr(GError) problem = nullptr;
    if (!g_shell_parse_argv(expanded ? expanded : text, nullptr, &words, &problem)) {
        (void)FAIL(error, "cannot split the command '%s': %s", text, problem->message);
        return nullptr;
    }
    if (!refuse_shell_syntax(text, error))
        return nullptr;
    char **program = words;
    while (*program && is_assignment(*program))
        program++;
    if (!*program) {
        (void)FAIL(error, "the command '%s' names no program", text);
        return nullptr;
    }
    Launch *launch = launch_new((const char **)program);
    for (char **word = words; word < program; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        launch_set(launch, parts[0], parts[1]);
    }
    return launch;
}

char *command_join(const char *const *words)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_@%+=:,./-";
    GString *text = g_string_new(nullptr);
    for (const char *const *word = words; *word; word++) {
        g_autofree char *quoted = nullptr;
        if (**word && !(*word)[strspn(*word, plain)])
            quoted = g_strdup(*word);
        else if (strchr(*word, '\'') && !strpbrk(*word, "\"$`\\!"))
            quoted = g_strdup_printf("\"%s\"", *word);
        else
            quoted = g_shell_quote(*word);
        g_string_append_printf(text, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(text, FALSE);
}
