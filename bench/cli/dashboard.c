#include "cli.h"

#include "../launcher/files.h"
#include "../report/dashboard/history.h"
#include "../report/dashboard/page.h"
#include "../result/homes.h"

#include <errno.h>
#include <unistd.h>

#define DEFAULT_TITLE "Start-up time"

static int by_path(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static gboolean add_folder(GPtrArray *paths, const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return FALSE;
    guint first = paths->len;
    for (const char *name; paths->len <= MAX_RESULTS && (name = g_dir_read_name(entries));)
        if (*name != '.' && g_str_has_suffix(name, ".json"))
            g_ptr_array_add(paths, g_build_filename(folder, name, nullptr));
    if (paths->len == first)
        return FAIL(error, "%s: this folder has no .json file", folder);
    qsort(paths->pdata + first, paths->len - first, sizeof(char *), by_path);
    return TRUE;
}

/* A folder that gives no results is reported like a bad file: it must not cost the rest. */
static gboolean find_results(GStrv operands, GPtrArray *paths, gboolean *flawed, GError **error)
{
    for (char **operand = operands; *operand && paths->len <= MAX_RESULTS; operand++) {
        g_autoptr(GError) problem = nullptr;
        if (!g_file_test(*operand, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(paths, g_strdup(*operand));
        } else if (!add_folder(paths, *operand, &problem)) {
            print_message("startbench", problem->message);
            *flawed = TRUE;
        }
    }
    return paths->len <= MAX_RESULTS ||
           FAIL(error, "there are more than the limit of %d results: leave out the oldest",
                MAX_RESULTS);
}

static gboolean read_results(const GPtrArray *paths, History *history, gboolean *flawed,
                             GError **error)
{
    FOR_EACH (const char, path, paths) {
        g_autoptr(GError) problem = nullptr;
        Result *result = result_read_without_homes(path, &problem);
        if (result) {
            history_add(history, path, result);
        } else {
            print_message("startbench", problem->message);
            history_add_unreadable(history, path, problem);
            *flawed = TRUE;
        }
    }
    return !history_is_empty(history) ||
           FAIL(error, "no result could be read, so no page was written");
}

static gboolean make_folder(const char *folder, GError **error)
{
    if (!folder || !*folder)
        return FAIL(error, "dashboard needs a folder for the site: name one with -o");
    return (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           FAIL(error, "cannot write in the folder %s: %s", folder, g_strerror(errno));
}

static Page *load_page(GError **error)
{
    g_autofree char *folder = own_file("scripts/dashboard");
    g_autofree char *chart_js = own_file("startbench-chart.js");
    g_autofree char *flame_js = own_file("startbench-flame.js");
    const char *chosen = g_getenv(CHART_JS_VARIABLE);
    return page_load(folder, chosen && *chosen ? chosen : chart_js, flame_js, error);
}

static gboolean write_site(const Page *page, History *history, const Options *options,
                           GError **error)
{
    g_autoptr(json_t) data = history_to_json(history);
    g_autofree char *title = text_without_homes(options->title ? options->title : DEFAULT_TITLE);
    g_autofree char *html = page_render(page, title, data, error);
    g_autofree char *path = g_build_filename(options->output, "index.html", nullptr);
    if (!html || !g_file_set_contents(path, html, -1, error))
        return FALSE;
    print_message("saved", path);
    return TRUE;
}

static ExitStatus dashboard(const Options *options, GError **error)
{
    g_autoptr(Page) page = load_page(error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(History) history = history_new();
    gboolean flawed = FALSE;
    gboolean written = page && find_results(options->operands, paths, &flawed, error) &&
                       make_folder(options->output, error) &&
                       read_results(paths, history, &flawed, error) &&
                       write_site(page, history, options, error);
    return written && !flawed ? EXIT_DONE : EXIT_ERROR;
}

const Verb verb_dashboard = {
    .name = "dashboard",
    .bit = DASHBOARD,
    .operands = "-o DIR RESULT...",
    .summary = "Make a static site of saved results",
    .description = "Writes DIR/index.html, one file that works offline: the latest result of each "
                   "series in full, and trends by commit. A RESULT that is a folder stands for "
                   "its .json files. A file that cannot be read is named and left out, and the "
                   "exit status is then 2.",
    .examples = {"startbench dashboard -o site result.json",
                 "startbench dashboard -o site --title 'mytool start-up' history/"},
    .min_operands = 1,
    .max_operands = G_MAXINT,
    .run = dashboard,
};
