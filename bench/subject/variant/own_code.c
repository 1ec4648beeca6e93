#include "own_code.h"

#include "../../paths.h"
#include "../cache.h"
#include "../script.h"
#include "../tree.h"
#include "overlay.h"

enum {
    /* A run of the instrumented copies may take this many times what is allowed for a sample. */
    SLOWING = 10
};

static json_t *path_to_json(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return json_string(escaped);
}

static json_t *file_to_json(const CodeFile *file)
{
    json_t *object = json_object();
    json_object_set_new(object, "path", path_to_json(file->path));
    json_set_text(object, "module", file->module);
    return object;
}

static json_t *files_to_json(const GPtrArray *files)
{
    json_t *list = json_array();
    FOR_EACH (const CodeFile, file, files)
        json_array_append_new(list, file_to_json(file));
    return list;
}

static json_t *logs_to_json(const OwnCode *code)
{
    json_t *list = json_array();
    FOR_EACH (const char, log, code->logs)
        json_array_append_new(list, path_to_json(log));
    return list;
}

static const CodeFile *own_file_at(const OwnCode *code, guint index)
{
    return code->files.own->pdata[index];
}

static NamedList *instrument(const OwnCode *code, const char *folder, GError **error)
{
    g_autoptr(json_t) request = json_object();
    json_object_set_new(request, "files", files_to_json(code->files.own));
    json_object_set_new(request, "folder", path_to_json(folder));
    g_autoptr(json_t) answer = script_call(code->python, "advise", "instrument", request, error);
    if (!answer)
        return nullptr;
    NamedList *overlay = texts_new();
    size_t position;
    const json_t *index;
    json_array_foreach (json_object_get(answer, "copied"), position, index) {
        const CodeFile *file = own_file_at(code, (guint)json_integer_value(index));
        g_autofree char *copy =
            g_strdup_printf("%s/%lld/%s", folder, json_integer_value(index), path_name(file->path));
        texts_set(overlay, file->path, copy);
    }
    return overlay;
}

static char *own_packages(const OwnCode *code)
{
    g_autoptr(GHashTable) packages = string_set_new();
    FOR_EACH (const CodeFile, file, code->files.own)
        g_hash_table_add(packages, g_strndup(file->module, strcspn(file->module, ".")));
    g_autofree gpointer *names = g_hash_table_get_keys_as_array(packages, nullptr);
    return g_strjoinv(" ", (char **)names);
}

static gboolean record_marks(OwnCode *code, const GPtrArray *subjects, GError **error)
{
    g_autofree char *folder = cache_scratch("marks", error), *packages = own_packages(code);
    g_autoptr(NamedList) overlay = folder ? instrument(code, folder, error) : nullptr;
    g_autoptr(Launcher) launcher = overlay ? launcher_new(STREAMS_QUIET, error) : nullptr;
    if (!launcher)
        return FALSE;
    FOR_EACH (const Subject, subject, subjects) {
        char *log = g_strdup_printf("%s/log%u", folder, code->logs->len);
        g_ptr_array_add(code->logs, log);
        g_autoptr(Launch) launch = overlay_launch(subject->launch, overlay);
        launch_set_unrecorded(launch, "STARTBENCH_MARKS", log);
        launch_set_unrecorded(launch, "STARTBENCH_OWN", packages);
        launch->conditions.timeout_s *= SLOWING;
        if (!tree_write(log, "", 0, error))
            return FALSE;
        if (!launcher_run(launcher, launch, &(LaunchReply){}, error)) {
            g_prefix_error(error, "with copies of its files that log what runs, '%s' ",
                           subject->arm->name);
            return FALSE;
        }
    }
    return TRUE;
}

static const char *keep(OwnCode *code, const json_t *text)
{
    return json_is_string(text)
               ? g_string_chunk_insert_const(code->strings, json_string_value(text))
               : nullptr;
}

static guint number_at(const json_t *object, const char *key)
{
    return (guint)json_integer_value(json_object_get(object, key));
}

static void binding_free(gpointer data)
{
    Binding *binding = data;
    g_free(binding->where);
    g_clear_pointer(&binding->needs, g_ptr_array_unref);
    g_free(binding);
}

static void read_binding(OwnCode *code, guint file, const json_t *facts)
{
    Binding binding = {
        .id = keep(code, json_object_get(facts, "id")),
        .file = file,
        .where = g_strdup_printf("%s:%u", own_file_at(code, file)->shown, number_at(facts, "line")),
        .module = keep(code, json_object_get(facts, "module")),
        .name = keep(code, json_object_get(facts, "name")),
        .family = keep(code, json_object_get(facts, "family")),
        .lines = json_number_value(json_object_get(facts, "lines")),
        .blocker = number_at(facts, "blocker"),
        .is_used_later = json_is_true(json_object_get(facts, "is_used_later")),
    };
    const json_t *needs = json_object_get(facts, "needs");
    if (needs)
        binding.needs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (size_t i = 0; i < json_array_size(needs); i++)
        g_ptr_array_add(binding.needs, json_words(json_array_get(needs, i)));
    g_ptr_array_add(code->bindings, g_memdup2(&binding, sizeof binding));
}

static void read_file(OwnCode *code, const json_t *facts)
{
    guint file = number_at(facts, "index");
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(facts, "bindings"), i, each)
        read_binding(code, file, each);
    json_array_foreach (json_object_get(facts, "places"), i, each) {
        Pause pause = {
            .id = keep(code, json_object_get(each, "id")),
            .file = file,
            .first_line = number_at(each, "first"),
            .last_line = number_at(each, "last"),
        };
        g_array_append_val(code->pauses, pause);
    }
}

static gboolean assess(OwnCode *code, GError **error)
{
    const OwnFiles *files = &code->files;
    g_autoptr(json_t) request = json_object();
    json_object_set_new(request, "files", files_to_json(files->own));
    json_object_set_new(request, "dependencies", files_to_json(files->dependencies));
    json_object_set_new(request, "checkout",
                        files->is_checkout ? path_to_json(files->root) : json_null());
    json_object_set_new(request, "logs", logs_to_json(code));
    g_autoptr(json_t) answer = script_call(code->python, "advise", "assess", request, error);
    if (!answer)
        return FALSE;
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(answer, "files"), i, each)
        read_file(code, each);
    json_array_foreach (json_object_get(answer, "reliances"), i, each) {
        Reliance reliance = {.module = keep(code, json_array_get(each, 0)),
                             .user = keep(code, json_array_get(each, 1))};
        g_array_append_val(code->reliances, reliance);
    }
    code->finalizer = keep(code, json_object_get(answer, "finalizer"));
    code->is_lazy = json_is_true(json_object_get(answer, "is_lazy"));
    code->has_typing = json_is_true(json_object_get(answer, "has_typing"));
    return TRUE;
}

OwnCode *own_code_new(const GPtrArray *subjects, GError **error)
{
    const Trace *trace = ((const Subject *)subjects->pdata[0])->seen->trace;
    OwnCode *code = g_new(OwnCode, 1);
    *code = (OwnCode){
        .files = own_files_find(subjects),
        .bindings = g_ptr_array_new_with_free_func(binding_free),
        .pauses = g_array_new(FALSE, FALSE, sizeof(Pause)),
        .reliances = g_array_new(FALSE, FALSE, sizeof(Reliance)),
        .python = g_strdup(trace->executable),
        .optimize = trace->optimize,
        .logs = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(1 << 14),
        .stamps = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free),
        .copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    FOR_EACH (const CodeFile, file, code->files.own)
        g_hash_table_insert(code->stamps, file->path, file_stamp(file->path));
    if (!code->files.own->len || (record_marks(code, subjects, error) && assess(code, error)))
        return code;
    own_code_free(code);
    return nullptr;
}

void own_code_free(OwnCode *code)
{
    g_hash_table_unref(code->copies);
    g_hash_table_unref(code->stamps);
    g_string_chunk_free(code->strings);
    g_ptr_array_unref(code->logs);
    g_free(code->python);
    g_array_unref(code->reliances);
    g_array_unref(code->pauses);
    g_ptr_array_unref(code->bindings);
    own_files_clear(&code->files);
    g_free(code);
}

/* The ids of one file's edits, in order and each once. Free it. */
static GStrv edits_of(const GArray *edits, guint file)
{
    g_autoptr(GHashTable) ids = string_set_new();
    for (guint i = 0; i < edits->len; i++)
        if (g_array_index(edits, Edit, i).file == file)
            g_hash_table_add(ids, g_strdup(g_array_index(edits, Edit, i).id));
    g_autoptr(GPtrArray) sorted = string_set_sorted(ids);
    g_ptr_array_add(sorted, nullptr);
    return g_strdupv((char **)sorted->pdata);
}

static json_t *order_for(const OwnCode *code, guint index, GStrv ids, const char *folder)
{
    const CodeFile *file = own_file_at(code, index);
    json_t *order = json_object();
    json_set_integer(order, "index", index);
    json_object_set_new(order, "file", file_to_json(file));
    json_object_set_new(order, "name", path_to_json(file->relative));
    json_object_set_new(order, "edits", json_text_array((const char **)ids));
    json_object_set_new(order, "folder", path_to_json(folder));
    json_set_boolean(order, "has_bytecode", file->has_bytecode);
    return order;
}

/* Takes `orders`. */
static gboolean rewrite(OwnCode *code, json_t *orders, GError **error)
{
    g_autoptr(json_t) request = json_object();
    json_object_set_new(request, "orders", orders);
    if (!json_array_size(orders))
        return TRUE;
    json_object_set_new(request, "logs", logs_to_json(code));
    json_set_integer(request, "optimize", code->optimize);
    json_set_boolean(request, "has_typing", code->has_typing);
    g_autoptr(json_t) answer = script_call(code->python, "advise", "rewrite", request, error);
    if (!answer)
        g_hash_table_remove_all(code->copies);
    return answer != nullptr;
}

NamedList *own_code_overlay(OwnCode *code, const GArray *edits, GError **error)
{
    g_autoptr(NamedList) overlay = texts_new();
    g_autoptr(json_t) orders = json_array();
    for (guint index = 0; index < code->files.own->len; index++) {
        g_auto(GStrv) ids = edits_of(edits, index);
        if (!ids[0])
            continue;
        const char *path = own_file_at(code, index)->path;
        g_autofree char *listed = g_strjoinv(" ", ids);
        g_autofree char *key = g_strdup_printf("%u %s", index, listed);
        if (!g_hash_table_contains(code->copies, key)) {
            g_autofree char *folder = cache_scratch("copy", error);
            if (!folder)
                return nullptr;
            json_array_append_new(orders, order_for(code, index, ids, folder));
            g_hash_table_insert(code->copies, g_strdup(key),
                                g_build_filename(folder, path_name(path), nullptr));
        }
        texts_set(overlay, path, g_hash_table_lookup(code->copies, key));
    }
    return rewrite(code, g_steal_pointer(&orders), error) ? g_steal_pointer(&overlay) : nullptr;
}

char *own_code_diff(OwnCode *code, const GArray *edits, GError **error)
{
    g_autoptr(NamedList) overlay = own_code_overlay(code, edits, error);
    if (!overlay)
        return nullptr;
    g_autoptr(GString) diff = g_string_new(nullptr);
    FOR_EACH (const NamedText, file, overlay->items) {
        g_autofree char *stamp = file_stamp(file->name);
        if (g_strcmp0(stamp, g_hash_table_lookup(code->stamps, file->name)) != 0) {
            (void)FAIL(error, "%s changed while it was measured: try again", file->name);
            return nullptr;
        }
        g_autofree char *path = g_strconcat(file->text, ".diff", nullptr);
        g_autofree char *text = file_text(path);
        g_string_append(diff, text);
    }
    return g_strdup(diff->str);
}
