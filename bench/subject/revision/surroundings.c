#include "surroundings.h"

#include "../../paths.h"
#include "../tree.h"

/* Real names would make paths too long for sockets and #! lines. */
#define LEVEL_NAME "_"
#define ROOT_NAME "copy"

char *surroundings_root_in(const Checkout *checkout, const char *parent)
{
    GString *root = g_string_new(parent);
    for (const char *slash = checkout->top; (slash = strchr(slash + 1, '/'));)
        g_string_append(root, "/" LEVEL_NAME);
    return g_string_free(g_string_append(root, "/" ROOT_NAME), FALSE);
}

/* A folder above the copy, and the one that it stands for. */
typedef struct {
    const char *folder, *real_folder;
    const char *way_down; /* the entry of the real one that leads to the checkout */
} Level;

static gboolean link_entry(const Level *level, const char *name, gboolean *supplied, GError **error)
{
    g_autofree char *link = g_build_filename(level->folder, name, nullptr);
    g_autofree char *original = g_build_filename(level->real_folder, name, nullptr);
    if (g_file_test(link, G_FILE_TEST_EXISTS) || !g_file_test(original, G_FILE_TEST_EXISTS))
        return TRUE;
    *supplied = TRUE;
    return tree_link(original, link, error);
}

static gboolean supply_level(const Level *level, const Footprint *footprint, gboolean *supplied,
                             GError **error)
{
    g_autoptr(GPtrArray) missing = footprint_paths(footprint, USE_MISSING);
    FOR_EACH (const char, path, missing) {
        const char *below = path_under(path, level->folder);
        g_autofree char *name = below ? g_strndup(below, strcspn(below, "/")) : nullptr;
        if (name && !link_entry(level, name, supplied, error))
            return FALSE;
    }
    if (!footprint_has(footprint, level->folder, USE_LISTED))
        return TRUE;
    g_autoptr(GDir) listing = g_dir_open(level->real_folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_equal(name, level->way_down) && !link_entry(level, name, supplied, error))
            return FALSE;
    return TRUE;
}

gboolean surroundings_supply(const Sides *sides, const Side *side, gboolean *supplied,
                             GError **error)
{
    g_autofree char *folder = g_strdup(side->root), *real = g_strdup(sides->checkout->top);
    while (!g_str_equal(folder, side->parent)) {
        *strrchr(folder, '/') = '\0';
        char *slash = strrchr(real, '/');
        *slash = '\0';
        Level level = {.folder = folder, .real_folder = *real ? real : "/", .way_down = slash + 1};
        if (!supply_level(&level, side->last_run->footprint, supplied, error))
            return FALSE;
    }
    return TRUE;
}
