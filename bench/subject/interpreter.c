#include "interpreter.h"

#include "../paths.h"
#include "tree.h"

static void interpreter_free(gpointer data)
{
    Interpreter *python = data;
    g_free(python->name);
    g_free(python->label);
    g_free(python->executable);
    g_free(python->implementation);
    g_free(python->version);
    g_free(python->abi);
    g_free(python->compiler);
    g_free(python->stdlib);
    g_free(python->series);
    g_free(python->cache_tag);
    g_free(python->identity);
    g_free(python->obstacle);
    g_free(python->shim);
    g_free(python);
}

GPtrArray *interpreters_new()
{
    return g_ptr_array_new_with_free_func(interpreter_free);
}

static gboolean loads_libpython(const Footprint *footprint, int minor)
{
    g_autofree char *stem = g_strdup_printf("libpython3.%d", minor);
    g_autoptr(GPtrArray) read = footprint_paths(footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (g_str_has_prefix(path_name(path), stem))
            return TRUE;
    return FALSE;
}

Interpreter *interpreter_of_run(const Observation *seen)
{
    const Trace *trace = seen->trace;
    if (!trace || !trace->executable)
        return nullptr;
    /* As in "3.13.1 (main, Dec  4 2024, 08:54:14) [GCC 13.3.0]". */
    g_autoptr(GRegex) form =
        g_regex_new("^(3\\.(\\d+)\\S*).*\\[(.*)\\]", G_REGEX_DOTALL, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(form, trace->version, 0, &match))
        return nullptr;
    g_autofree char *minor = g_match_info_fetch(match, 2);
    Interpreter *python = g_new(Interpreter, 1);
    *python = (Interpreter){
        .executable = g_strdup(trace->executable),
        .implementation = g_strdup("cpython"),
        .version = g_match_info_fetch(match, 1),
        .abi = g_strdup(trace->abi),
        .compiler = g_match_info_fetch(match, 3),
        .minor = (int)g_ascii_strtoll(minor, nullptr, 10),
        .is_debug = strchr(trace->abi, 'd') != nullptr,
    };
    python->label = g_strconcat(python->version, python->abi, nullptr);
    python->stdlib = g_strdup_printf("%s/python3.%d%s", trace->library_folder, python->minor,
                                     strchr(python->abi, 't') ? "t" : "");
    python->is_shared = loads_libpython(seen->footprint, python->minor);
    interpreter_read_configuration(python);
    return python;
}

/* Where CPython is run from the folder that it was built in, that names the folder of its generated
 * modules. Free it. */
static char *configuration_folder(const Interpreter *python)
{
    g_autofree char *real = path_resolved(python->executable), *home = g_path_get_dirname(real);
    g_autofree char *landmark = g_build_filename(home, "pybuilddir.txt", nullptr);
    g_autofree char *generated = g_strchomp(file_text(landmark));
    return *generated ? g_build_filename(home, generated, nullptr) : g_strdup(python->stdlib);
}

/* Builds with other ABI flags may share the folder. "" if there is no such module. Free it. */
static char *configuration_text(const Interpreter *python)
{
    g_autofree char *folder = configuration_folder(python);
    g_autofree char *start = g_strdup_printf("_sysconfigdata_%s_", python->abi);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, start) || !g_str_has_suffix(name, ".py"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        return file_text(path);
    }
    return g_strdup("");
}

/* A value may be wrapped over many lines, but only between its words. */
static void append_value(GString *values, const char *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("'%s':(.*?)(\n\\s*'\\w+':|$)", key);
    g_autoptr(GRegex) entry = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(entry, text, 0, &match))
        return;
    g_autofree char *value = g_match_info_fetch(match, 1);
    g_string_append(values, value);
}

void interpreter_read_configuration(Interpreter *python)
{
    g_autofree char *text = configuration_text(python);
    g_autoptr(GString) flags = g_string_new(nullptr);
    append_value(flags, text, "CONFIG_ARGS");
    append_value(flags, text, "PY_CORE_CFLAGS");
    append_value(flags, text, "PY_CORE_LDFLAGS");
    /* Debian installs a static executable, and the configuration of another, shared build. */
    gboolean is_of_another = strstr(text, "'Py_ENABLE_SHARED': 1") && !python->is_shared;
    python->pgo = python->lto = !flags->len || is_of_another ? FLAG_UNKNOWN : FLAG_FALSE;
    if (strstr(flags->str, "--enable-optimizations") || strstr(flags->str, "-fprofile-use"))
        python->pgo = FLAG_TRUE;
    if (strstr(flags->str, "--with-lto") || strstr(flags->str, "-flto"))
        python->lto = FLAG_TRUE;
}

gboolean interpreter_is_observable(const Interpreter *python)
{
    return g_str_equal(python->implementation, "cpython") && python->minor >= 10;
}

void interpreter_describe(const Interpreter *python, Result *result)
{
    Build *build = result_add_build(result, python->name);
    build->executable = g_strdup(python->executable);
    build->implementation = g_strdup(python->implementation);
    build->version = g_strdup(python->version);
    build->abi = g_strdup(python->abi);
    build->compiler = g_strdup(python->compiler);
    build->linkage = g_strdup(python->is_shared ? "shared" : "static");
    build->pgo = python->pgo;
    build->lto = python->lto;
    build->debug = flag_of(python->is_debug);
}
