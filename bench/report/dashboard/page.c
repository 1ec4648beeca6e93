#include "page.h"

#include "../text.h"

#define FETCH_IT "install npm and run make again, or install startbench's wheel"
#define NAME_ANOTHER "set " CHART_JS_VARIABLE " to a chart.umd.min.js of version 3.9 or later"

struct Page {
    /* Text and names in turn. Split once, so that nothing put in is ever taken for a name. */
    GStrv pieces;
    GHashTable *files; /* contents by name */
    char *flame_js;
};

static gboolean check_version(const char *path, const char *text, GError **error)
{
    const char *banner = g_strstr_len(text, 200, "Chart.js v");
    if (!banner)
        return FAIL(error, "%s is not Chart.js: " NAME_ANOTHER, path);
    char *end;
    guint64 major = g_ascii_strtoull(banner + strlen("Chart.js v"), &end, 10);
    guint64 minor = *end == '.' ? g_ascii_strtoull(end + 1, nullptr, 10) : 0;
    return major > 3 || (major == 3 && minor >= 9) ||
           FAIL(error, "%s is Chart.js %d.%d, which is too old: " NAME_ANOTHER, path, (int)major,
                (int)minor);
}

static gboolean load_chart_js(Page *page, const char *path, GError **error)
{
    char *text;
    g_autoptr(GError) problem = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, &problem))
        return FAIL(error, "the dashboard needs Chart.js: %s; " FETCH_IT ", or " NAME_ANOTHER,
                    problem->message);
    g_hash_table_insert(page->files, "chart.js", text);
    return check_version(path, text, error);
}

static char *read_own(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, error))
        g_prefix_error(error, "startbench is not wholly installed: ");
    return text;
}

static gboolean load_template(Page *page, const char *folder, GError **error)
{
    g_autofree char *template = read_own(folder, "page.html", error);
    if (!template)
        return FALSE;
    page->pieces = g_regex_split_simple("{{([a-z.]+)}}", template, 0, 0);
    for (guint i = 1; i < g_strv_length(page->pieces); i += 2) {
        char *name = page->pieces[i];
        if (!strchr(name, '.') || g_hash_table_contains(page->files, name))
            continue;
        char *text = read_own(folder, name, error);
        if (!text)
            return FALSE;
        g_hash_table_insert(page->files, name, text);
    }
    return TRUE;
}

Page *page_load(const char *folder, const char *chart_js, const char *flame_js, GError **error)
{
    g_autoptr(Page) page = g_new0(Page, 1);
    page->flame_js = g_strdup(flame_js);
    page->files = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    gboolean loaded = load_chart_js(page, chart_js, error) && load_template(page, folder, error);
    return loaded ? g_steal_pointer(&page) : nullptr;
}

void page_free(Page *page)
{
    g_hash_table_unref(page->files);
    g_strfreev(page->pieces);
    g_free(page->flame_js);
    g_free(page);
}

/* Without a '<', no text can end the script element or open a comment in it. */
static int append_escaped_json(const char *chunk, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (chunk[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c(out, chunk[i]);
    }
    return 0;
}

static gboolean has_profile(const json_t *data)
{
    size_t index;
    const json_t *detail;
    json_array_foreach (json_object_get(data, "details"), index, detail)
        if (json_object_get(detail, "why") || json_object_get(detail, "bisection"))
            return TRUE;
    return FALSE;
}

char *page_render(const Page *page, const char *title, const json_t *data, GError **error)
{
    g_autofree char *library = nullptr;
    if (has_profile(data) && !g_file_get_contents(page->flame_js, &library, nullptr, nullptr)) {
        (void)FAIL(error, "a profile's flame graph needs %s: " FETCH_IT, page->flame_js);
        return nullptr;
    }
    g_autofree char *printable = text_printable(title);
    g_autofree char *escaped_title = g_markup_escape_text(printable, -1);
    GString *out = g_string_new(nullptr);
    for (guint i = 0; page->pieces[i]; i++) {
        const char *piece = page->pieces[i];
        if (i % 2 == 0)
            g_string_append(out, piece);
        else if (g_str_equal(piece, "title"))
            g_string_append(out, escaped_title);
        else if (g_str_equal(piece, "library"))
            g_string_append(out, library ? library : "");
        else if (g_str_equal(piece, "data"))
            json_dump_callback(data, append_escaped_json, out,
                               JSON_COMPACT | JSON_REAL_PRECISION(6));
        else
            g_string_append(out, g_hash_table_lookup(page->files, piece));
    }
    return g_string_free(out, FALSE);
}
