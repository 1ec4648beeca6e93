/* The one HTML file: a template with its styles, its scripts, Chart.js and the data inlined. */
#pragma once

#include "../../json.h"

#define CHART_JS_VARIABLE "STARTBENCH_CHART_JS"

typedef struct Page Page;

/* Reads page.html in `folder`, the files that it names as {{NAME}}, and the file `chart_js`.
 * `flame_js` is read only for a page that has a profile. */
Page *page_load(const char *folder, const char *chart_js, const char *flame_js, GError **error);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* The title and the data may hold any text. Free it. */
char *page_render(const Page *page, const char *title, const json_t *data, GError **error);
