#include "cli.h"

#include "../launcher/interrupt.h"
#include "../subject/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

const Verb *const verbs[] = {&verb_run,       &verb_compare, &verb_check, &verb_why,
                             &verb_advise,    &verb_bisect,  &verb_show,  &verb_export,
                             &verb_dashboard, &verb_doctor,  &verb_cache, nullptr};

static const Verb *find_verb(const char *name)
{
    const Verb *const *verb = verbs;
    while (*verb && g_ascii_strcasecmp((*verb)->name, name) != 0)
        verb++;
    return *verb;
}

static gboolean answer_question(char **arguments, GString *text, GError **error)
{
    const char *word = arguments[0];
    if (g_str_equal(word, "--version"))
        g_string_append(text, "startbench " STARTBENCH_VERSION "\n");
    else if (g_str_equal(word, "--man-page"))
        help_man_page(text);
    else if (g_str_equal(word, "--bash-completion"))
        help_completion(text);
    else if (!g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, word))
        return FAIL(error, "unknown verb %s: see 'startbench --help'", word);
    else if (arguments[1] && find_verb(arguments[1]))
        help_verb(find_verb(arguments[1]), text);
    else
        help_overview(text);
    return TRUE;
}

static ExitStatus dispatch(char **arguments, GError **error)
{
    static Options options;
    g_autoptr(GString) text = g_string_new(nullptr);
    if (!arguments[0]) {
        help_overview(text);
        fputs(text->str, stderr);
        return EXIT_ERROR;
    }
    const Verb *verb = find_verb(arguments[0]);
    if (verb ? !options_parse(verb, arguments, &options, error)
             : !answer_question(arguments, text, error))
        return EXIT_ERROR;
    if (verb && !options.help)
        return verb->run(&options, error);
    if (verb)
        help_verb(verb, text);
    print_data(text);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    /* A closed standard stream must not become the number of a file that is opened later. */
    for (int fd = 0; fd >= 0 && fd <= STDERR_FILENO;)
        if ((fd = open("/dev/null", O_RDWR)) > STDERR_FILENO)
            close(fd);
    /* A reader that has left, or a limit on file size, must not cost the result or a verdict. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    g_autoptr(GError) error = nullptr;
    ExitStatus status = dispatch(argv + 1, &error);
    cache_release(cache_bound_bytes());
    if (!error && !print_succeeded(&error))
        status = EXIT_ERROR;
    if (interrupt_signal()) {
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    if (error)
        print_message("startbench", error->message);
    return status;
}
