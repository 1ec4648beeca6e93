/* A shim or a launcher, such as pyenv's or `uv run`, that runs before the program's own Python. */
#include "kinds.h"

#include "../../paths.h"
#include "../../subject/command.h"
#include "trial.h"

/* The path of a script that one of the Python processes ran under this name, or nullptr. */
static const char *script_named(const Trace *trace, const char *word)
{
    const char *found = nullptr;
    FOR_EACH (const char, program, trace->programs)
        if (g_path_is_absolute(program) && g_str_equal(path_name(program), path_name(word)))
            found = program;
    return found;
}

static gboolean is_python(const char *word)
{
    return g_regex_match_simple("^python[0-9.t]*$", path_name(word), G_REGEX_RAW, 0);
}

static gboolean is_same_file(const char *one, const char *other)
{
    g_autofree char *left = path_resolved(one), *right = path_resolved(other);
    return g_str_equal(left, right);
}

/* The command from the word on that names Python or the script, with that word made the real file;
 * nullptr if it is so already. Free it. */
static Launch *direct_launch(const Subject *subject)
{
    const Trace *trace = subject->seen->trace;
    g_autoptr(Launch) launch = launch_copy(subject->launch);
    if (!launch_resolve(launch, nullptr))
        return nullptr;
    for (guint i = 0; launch->arguments[i]; i++) {
        const char *word = launch->arguments[i];
        const char *real = is_python(word) ? trace->invoked : script_named(trace, word);
        gboolean is_launcher = !i && trace->programs->len > 1 && real == trace->programs->pdata[0];
        if (!real || is_launcher || !g_file_test(real, G_FILE_TEST_IS_EXECUTABLE))
            continue;
        if (!i && is_same_file(real, launch->file))
            return nullptr;
        launch_splice(launch, 0, i + 1, (const char *[]){real, nullptr});
        return g_steal_pointer(&launch);
    }
    return nullptr;
}

gboolean advise_on_launcher(Adviser *adviser, GError **error)
{
    Given *given = adviser->givens->pdata[0];
    const Launch *as_typed = given->subject->launch;
    g_autoptr(Launch) direct = direct_launch(given->subject);
    if (!direct)
        return TRUE;
    Advice *advice =
        adviser_add(adviser, "launcher", as_typed->file ? as_typed->file : as_typed->arguments[0],
                    "Start the program without this shim or launcher.", given);
    advice->remedy = command_join((const char **)direct->arguments);
    advice->risk = g_strdup("Nothing then chooses a version or brings the environment up to date.");
    return trial_by_itself(adviser, given, (Variant){.launch = as_typed},
                           (Variant){.launch = direct}, advice, error);
}
