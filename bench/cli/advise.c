#include "../experiment/advise.h"
#include "../subject/command.h"
#include "measuring.h"
#include "output.h"

static void say_how_to_apply(const char *path, const Patch *patch)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    gboolean is_here = g_str_equal(patch->root, here);
    const char *file = is_here ? path : absolute;
    const char *in_place[] = {"git", "apply", file, nullptr};
    const char *elsewhere[] = {"git", "-C", patch->root, "apply", file, nullptr};
    const char *without_git[] = {"patch",     "--binary", "-p1",    "-d",
                                 patch->root, "-i",       absolute, nullptr};
    const char *const *words = is_here ? in_place : elsewhere;
    g_autofree char *command = command_join(patch->is_for_git ? words : without_git);
    g_autofree char *text = g_strdup_printf("%s; to apply it: %s", path, command);
    print_message("patch", text);
}

static ExitStatus advise(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_advise, options);
    Advising advising = {
        .texts = (const char **)options->operands,
        .verify = (const char **)options->verify,
    };
    g_auto(Patch) patch = {};
    if (!measuring_begin(&measuring, error) ||
        (options->patch && !output_check_file("--patch", options->patch, error)) ||
        !advise_run(measuring.bench, &advising, measuring.result, &patch, error))
        return EXIT_ERROR;
    ExitStatus status = measuring_finish(&measuring);
    if (!patch.diff) {
        if (options->patch && g_file_test(options->patch, G_FILE_TEST_IS_REGULAR))
            print_message("note", "the file that --patch names is left as it was");
        return status;
    }
    if (!options->patch) {
        print_message("note", "--patch FILE writes the patch");
        return status;
    }
    if (!output_replace(options->patch, patch.diff, error))
        return EXIT_ERROR;
    say_how_to_apply(options->patch, &patch);
    return status;
}

const Verb verb_advise = {
    .name = "advise",
    .bit = ADVISE,
    .operands = "'COMMAND'...",
    .summary = "Say what to change and what it will save, and write the patch",
    .description =
        "Tries changes on private copies of a Python program's files: deferring imports, pausing "
        "garbage collection, and mending its installation. A change counts only if every COMMAND "
        "still prints the same and every --verify command succeeds. Your files are only read.",
    .examples = {"startbench advise --patch fast.diff 'python3 -m mytool --help'",
                 "startbench advise --verify 'python3 tool.py' 'python3 -m mytool --version'"},
    .min_operands = 1,
    .max_operands = MOST_ADVISED_COMMANDS,
    .run = advise,
};
