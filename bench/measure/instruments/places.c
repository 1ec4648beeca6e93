#include "places.h"

#include "../../../drivers/probe/record.h"
#include "../../paths.h"
#include "../../result/profile.h"

typedef struct {
    Origin origin;
    gboolean is_script;
    GStrv lines;        /* nullptr until they are needed */
    GHashTable *places; /* by the line's number */
} SourceFile;

struct Places {
    GHashTable *files, *modules;
    NamedList *versions;
    GStringChunk *strings;
};

typedef struct {
    char *path; /* nullptr for no frame */
    guint line;
} StackFrame;

static void source_line_free(gpointer data)
{
    SourceLine *place = data;
    g_free(place->text);
    g_free(place->id);
    g_free(place);
}

static void source_file_free(gpointer data)
{
    SourceFile *file = data;
    g_strfreev(file->lines);
    g_hash_table_unref(file->places);
    g_free(file);
}

Places *places_new()
{
    Places places = {
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_file_free),
        .modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .versions = texts_new(),
        .strings = g_string_chunk_new(1 << 14),
    };
    return g_memdup2(&places, sizeof places);
}

void places_free(Places *places)
{
    g_hash_table_unref(places->files);
    g_hash_table_unref(places->modules);
    named_list_free(places->versions);
    g_string_chunk_free(places->strings);
    g_free(places);
}

static const char *keep(Places *places, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
    return valid ? g_string_chunk_insert_const(places->strings, valid) : nullptr;
}

static Origin kept(Places *places, Origin origin)
{
    origin.name = keep(places, origin.name);
    origin.module = keep(places, origin.module);
    origin.distribution = keep(places, origin.distribution);
    return origin;
}

void places_add_file(Places *places, const char *path, Origin origin)
{
    SourceFile file = {.origin = kept(places, origin),
                       .places =
                           g_hash_table_new_full(nullptr, nullptr, nullptr, source_line_free)};
    g_hash_table_insert(places->files, g_strdup(path), g_memdup2(&file, sizeof file));
}

void places_add_module(Places *places, const char *module, Origin origin)
{
    Origin own = kept(places, origin);
    g_hash_table_insert(places->modules, g_strdup(module), g_memdup2(&own, sizeof own));
}

NamedList *places_versions(const Places *places)
{
    return places->versions;
}

const Origin *places_module(const Places *places, const char *module)
{
    g_autofree char *name = module_bare_name(module);
    return g_hash_table_lookup(places->modules, name);
}

/* A file that is no module's is a script, or one that the program runs by its path. */
static SourceFile *file_at(Places *places, const char *path)
{
    if (!g_hash_table_contains(places->files, path)) {
        gboolean is_own = *path != '<' && !path_site_length(path) && !is_standard_library(path);
        const char *name = path_name(path);
        /* Without its folder, a console script would read as its package. */
        const char *folder = g_strrstr(path, "/bin/");
        if (folder && folder + strlen("/bin/") == name)
            name = folder + 1;
        places_add_file(places, path, (Origin){.name = name, .is_own = is_own});
        ((SourceFile *)g_hash_table_lookup(places->files, path))->is_script = is_own;
    }
    return g_hash_table_lookup(places->files, path);
}

const Origin *places_file(Places *places, const char *path)
{
    return &file_at(places, path)->origin;
}

static char *const *lines_of(SourceFile *file, const char *path)
{
    if (file->lines)
        return file->lines;
    g_autofree char *text = nullptr;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, nullptr, nullptr);
    GPtrArray *lines = g_ptr_array_new();
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        g_ptr_array_add(lines, g_strdup(g_strchomp(line)));
    g_ptr_array_add(lines, nullptr);
    return file->lines = (GStrv)g_ptr_array_free(lines, FALSE);
}

static const char *unindented(const char *line)
{
    return line + strspn(line, " \t");
}

/* By the nearest `def` or `class` above it that is indented less. */
static gboolean is_in_function(char *const *lines, guint number)
{
    if (!number || number > g_strv_length((char **)lines) || *unindented(lines[number - 1]) == '@')
        return FALSE;
    ptrdiff_t depth = G_MAXINT;
    for (guint i = number; i > 0 && depth; i--) {
        const char *text = unindented(lines[i - 1]);
        if (!*text || strchr("#)", *text) || text - lines[i - 1] >= depth)
            continue;
        depth = text - lines[i - 1];
        if (g_str_has_prefix(text, "class "))
            return FALSE;
        if (g_str_has_prefix(text, "def ") || g_str_has_prefix(text, "async def "))
            return TRUE;
    }
    return FALSE;
}

/* A hash of the line's text, and how many lines above it have the same. The text itself may hold a
 * secret, and is not stored. */
static char *line_id(SourceFile *file, const StackFrame *frame)
{
    char *const *lines = lines_of(file, frame->path);
    if (!frame->line || frame->line > g_strv_length((char **)lines))
        return g_strdup_printf("%s:%u", file->origin.name, frame->line);
    const char *text = unindented(lines[frame->line - 1]);
    guint repeats = 0;
    for (guint i = 0; i + 1 < frame->line; i++)
        repeats += g_str_equal(unindented(lines[i]), text);
    /* old.py and new.py are two versions of one file. */
    const char *name = file->is_script ? MAIN_MODULE : file->origin.name;
    return g_strdup_printf("%s#%06x.%u", name, g_str_hash(text) & 0xffffff, repeats);
}

static SourceLine *place_of(Places *places, const StackFrame *frame)
{
    if (!frame->path)
        return nullptr;
    SourceFile *file = file_at(places, frame->path);
    SourceLine *place = g_hash_table_lookup(file->places, GUINT_TO_POINTER(frame->line));
    if (place)
        return place;
    place = g_new(SourceLine, 1);
    *place = (SourceLine){.text = g_strdup_printf("%s:%u", file->origin.name, frame->line),
                          .is_own = file->origin.is_own};
    g_hash_table_insert(file->places, GUINT_TO_POINTER(frame->line), place);
    return place;
}

typedef struct {
    StackFrame innermost, own, body;
    StackFrame callee; /* the last function before either of those two */
} Candidates;

/* The frames point into `stack`, which is overwritten. */
static Candidates candidates_in(Places *places, char *stack)
{
    Candidates found = {};
    for (char *line; !found.own.path && (line = strsep(&stack, "\n")) && *line;) {
        char *path;
        StackFrame frame = {.line = (guint)g_ascii_strtoull(line + 1, &path, 10)};
        frame.path = *path ? path + 1 : path;
        if (!found.innermost.path && !g_str_has_suffix(frame.path, "/importlib/__init__.py"))
            found.innermost = frame;
        if (*line == FRAME_OF_MODULE)
            found.body = frame;
        if (file_at(places, frame.path)->origin.is_own)
            found.own = frame;
        if (!found.own.path && !found.body.path)
            found.callee = frame;
    }
    return found;
}

/* The first line that names the module, or else the first that is code. */
static const SourceLine *place_in_pth(Places *places, const Request *request, const char *module)
{
    StackFrame frame = {.path = (char *)request->pth->file, .line = 1};
    if (!frame.path)
        return nullptr;
    char *const *lines = lines_of(file_at(places, frame.path), frame.path);
    for (guint i = g_strv_length((char **)lines); i > 0; i--)
        if (g_str_has_prefix(lines[i - 1], "import"))
            frame.line = i;
    for (guint i = g_strv_length((char **)lines); module && i > 0; i--)
        if (*lines[i - 1] != '#' && strstr(lines[i - 1], module))
            frame.line = i;
    SourceLine *place = place_of(places, &frame);
    place->is_own = TRUE;
    return place;
}

const SourceLine *places_of_request(Places *places, const Request *request)
{
    if (request->pth)
        return place_in_pth(places, request, request->name);
    g_autofree char *stack = g_strdup(request->stack);
    Candidates found = candidates_in(places, stack);
    if (found.own.path)
        return place_of(places, &found.own);
    if (!found.body.path || !request->parent || !module_is_main(request->parent))
        return place_of(places, &found.innermost);
    /* The program is the user's own wherever it lies, as with -c or -m json.tool. */
    SourceLine *place = place_of(places, &found.body);
    place->is_own = TRUE;
    return place;
}

const char *places_of_callee(Places *places, const Request *request)
{
    g_autofree char *stack = g_strdup(request->stack);
    StackFrame callee = candidates_in(places, stack).callee;
    return callee.path ? file_at(places, callee.path)->origin.module : nullptr;
}

const SourceLine *places_of_piece(Places *places, const TracePiece *piece)
{
    g_autofree char *stack = g_strdup(piece->stack);
    Candidates found = candidates_in(places, stack);
    StackFrame frame = found.own;
    if (!frame.path)
        frame = found.body.path ? found.body : found.innermost;
    SourceLine *place = place_of(places, &frame);
    if (!place || place->id)
        return place;
    SourceFile *file = file_at(places, frame.path);
    place->id = line_id(file, &frame);
    place->is_in_function = place->is_own && is_in_function(lines_of(file, frame.path), frame.line);
    return place;
}
