#include "manifests.h"

#include "../../paths.h"
#include "../tree.h"

static const GRegexCompileFlags FLAGS = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE;

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, FLAGS, 0);
}

static char *replaced(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, nullptr);
    char *changed = g_regex_replace_literal(regex, text, -1, 0, replacement, 0, nullptr);
    return changed ? changed : g_strdup(text);
}

static char *first_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : nullptr;
}

/* Adds the first group of each match to the set. */
static void collect(const char *pattern, const char *text, GHashTable *found)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_hash_table_add(found, replaced("[\\s'\",\\\\]+", group, ""));
    }
}

char *normalized_name(const char *name)
{
    GString *normal = g_string_new(nullptr);
    for (const char *at = name; *at; at++) {
        if (!strchr("-_.", *at))
            g_string_append_c(normal, g_ascii_tolower(*at));
        else if (!normal->len || normal->str[normal->len - 1] != '-')
            g_string_append_c(normal, '-');
    }
    return g_string_free(normal, FALSE);
}

static GHashTable *normalized_names(GHashTable *spelled)
{
    GHashTable *names = string_set_new();
    g_autoptr(GPtrArray) each = string_set_sorted(spelled);
    FOR_EACH (const char, name, each)
        g_hash_table_add(names, normalized_name(name));
    return names;
}

GHashTable *manifests_project_names(const Sides *sides)
{
    static const char *const manifests[] = {"pyproject.toml", "setup.cfg", "setup.py",
                                            "Cargo.toml"};
    static const char *const patterns[] = {
        "^\\[(?:project|tool\\.poetry|metadata|package)\\]\\s*\\n(?:[^\\[\\n].*\\n|\\n)*?"
        "name\\s*=\\s*['\"]?([\\w.-]+)",
        "\\bsetup\\([\\s\\S]*?\\bname\\s*=\\s*['\"]([\\w.-]+)",
    };
    g_autoptr(GHashTable) spelled = string_set_new();
    for (gsize i = 0; i < G_N_ELEMENTS(manifests); i++) {
        FOR_EACH (const char, file, sides_named(sides, manifests[i])) {
            g_autofree char *path = side_path(&sides->new, file), *text = file_text(path);
            for (gsize j = 0; j < G_N_ELEMENTS(patterns) && !is_sample_material(file); j++)
                collect(patterns[j], text, spelled);
        }
    }
    return normalized_names(spelled);
}

gboolean is_prose(const char *file)
{
    return matches("\\.(md|rst|adoc)$|^(readme|changes|changelog|news|history|licen[cs]e|authors)"
                   "(\\.txt)?$",
                   path_name(file));
}

gboolean may_be_manifest(const char *file)
{
    const char *name = path_name(file);
    if (is_prose(file) || is_sample_material(file))
        return FALSE;
    /* It lists what has been copied into the project. */
    if (matches("(^|/)_?vendor/vendor(ed)?\\.txt$", file))
        return FALSE;
    if (g_str_equal(name, "setup.py") || pins_tools(file))
        return TRUE;
    if (*file == '.')
        return matches("^\\.config/.*(requirements|constraints)", file);
    if (g_str_equal(name, "tox.ini"))
        return FALSE;
    return matches("\\.(txt|in|pip|toml|cfg|ini|ya?ml|lock|sh)$|lock\\.json$|^[^.]+$", name);
}

/* In these a bare name is a requirement. In any other file it takes a version to be one. */
static gboolean lists_requirements(const char *file)
{
    return matches("requirements|constraints|(^|/)(pyproject\\.toml|setup\\.(py|cfg)|pipfile|"
                   "environment\\.ya?ml|pixi\\.toml)$|lock(\\.[\\w.]+)?$",
                   file);
}

/* What builds a wheel is not installed with it, and comments say nothing. */
static char *without_asides(const char *text)
{
    g_autofree char *plain = replaced("^\\xEF\\xBB\\xBF|\\r|(^|[ \\t])#.*$", text, "");
    return replaced("^\\[build-system\\].*\\n([^\\[\\n].*\\n|\\n)*", plain, "");
}

/* A script's own requirements (PEP 723), as a pyproject.toml would state them; or nullptr. Free it.
 */
static char *inline_metadata(const char *text)
{
    g_autofree char *plain = replaced("^\\xEF\\xBB\\xBF|\\r", text, "");
    g_autofree char *block = first_match("^# /// script\\n\\K(?:#.*\\n)*?(?=# ///$)", plain);
    g_autofree char *toml = block ? replaced("^# ?", block, "") : nullptr;
    return toml ? g_strconcat("[project]\n", toml, nullptr) : nullptr;
}

gboolean is_python_script(const char *file)
{
    return g_str_has_suffix(file, ".py") && !g_str_equal(path_name(file), "setup.py");
}

struct Manifest {
    char *name;   /* of its file */
    char *text;   /* without asides */
    char *folded; /* the same, with every name in it normalized */
    gboolean lists_requirements, is_inline;
};

Manifest *manifest_read(const Side *side, const char *file)
{
    g_autofree char *path = side_path(side, file), *text = file_text(path);
    Manifest *manifest = g_new(Manifest, 1);
    manifest->name = g_strdup(path_name(file));
    g_autofree char *inline_part = inline_metadata(text);
    if (inline_part || is_python_script(file))
        manifest->text = without_asides(inline_part ? inline_part : "");
    else
        manifest->text = without_asides(text);
    manifest->folded = normalized_name(manifest->text);
    manifest->is_inline = inline_part != nullptr;
    manifest->lists_requirements = inline_part || lists_requirements(file);
    return manifest;
}

/* Whether a manifest in the file's folder matches the pattern, in which @ stands for `name`. */
static gboolean neighbour_says(const Sides *sides, const char *file, const char *manifest,
                               const char *pattern, const char *name)
{
    g_autofree char *own = side_path(&sides->new, file), *folder = g_path_get_dirname(own);
    g_autofree char *path = g_build_filename(folder, manifest, nullptr), *text = file_text(path);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *whole = replaced("@", pattern, escaped);
    return matches(whole, text);
}

Role manifest_role(const Sides *sides, const char *file)
{
    static const char takes_entry_points[] = "entry.points\\b.*\\bfile\\b.*\\b@\\b";
    const char *name = path_name(file);
    if (is_python_script(file)) {
        g_autofree char *module = g_strndup(name, strlen(name) - strlen(".py"));
        if (sides_read(sides, file))
            return ROLE_MANIFEST;
        gboolean is_imported =
            neighbour_says(sides, file, "setup.py", "^\\s*(from|import) @\\b", module);
        return is_imported ? ROLE_PART_OF_SETUP : ROLE_NONE;
    }
    if (matches("-\\d.*\\.(whl|tar\\.gz)$", name))
        return is_sample_material(file) ? ROLE_NONE : ROLE_ARCHIVE;
    if (!may_be_manifest(file))
        return ROLE_NONE;
    if (neighbour_says(sides, file, "pyproject.toml", takes_entry_points, name) ||
        neighbour_says(sides, file, "setup.cfg", takes_entry_points, name))
        return ROLE_ENTRY_POINTS;
    return ROLE_MANIFEST;
}

/* Appends what NAME = "VALUE" in the same text gives for {NAME}. */
static gboolean expand_constant(const GMatchInfo *match, GString *out, gpointer unused)
{
    g_autofree char *name = g_match_info_fetch(match, 1), *whole = g_match_info_fetch(match, 0);
    g_autofree char *pattern = g_strdup_printf("^%s[ \\t]*=[ \\t]*['\"]\\K[^'\"\\n]*", name);
    g_autofree char *value = first_match(pattern, g_match_info_get_string(match));
    g_string_append(out, value ? value : whole);
    return FALSE;
}

/* Their names and versions alone, since a wheel for one more platform changes nothing. Free it. */
static char *archives_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    GString *names = g_string_new(nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *release = first_match("^.*?-\\d[^-]*?(?=-.*\\.whl$|\\.tar\\.gz$)", name);
        if (release)
            g_string_append_printf(names, "%s.whl\n", release);
    }
    return g_string_free(names, FALSE);
}

/* As a manifest would state what the file does, or nullptr if it is one. Free it. */
static char *restated(const char *path, Role role)
{
    if (role == ROLE_ARCHIVE)
        return archives_beside(path);
    g_autofree char *whole = file_text(path), *text = without_asides(whole);
    if (role == ROLE_ENTRY_POINTS)
        return replaced("^\\[", text, "[entry-points.");
    if (role != ROLE_PART_OF_SETUP && !g_str_equal(path_name(path), "setup.py"))
        return nullptr;
    g_autoptr(GRegex) field = g_regex_new("\\{(\\w+)\\}", FLAGS, 0, nullptr);
    return g_regex_replace_eval(field, text, -1, 0, 0, expand_constant, nullptr, nullptr);
}

Manifest *manifest_read_as(const Side *side, const char *file, Role role)
{
    g_autofree char *path = side_path(side, file);
    char *text = restated(path, role);
    if (!text)
        return manifest_read(side, file);
    Manifest manifest = {
        .name = g_strdup(path_name(file)),
        .text = text,
        .folded = normalized_name(text),
        .lists_requirements = role == ROLE_MANIFEST,
    };
    return g_memdup2(&manifest, sizeof manifest);
}

GHashTable *metadata_exact_pins(const char *path)
{
    g_autofree char *text = file_text(path);
    g_autoptr(GHashTable) spelled = string_set_new();
    collect("^Requires-Dist: *([\\w.-]+)[^=<>~!;\\n]*==(?!.*(?:\\*|\\bextra\\b))", text, spelled);
    return normalized_names(spelled);
}

void manifest_free(Manifest *manifest)
{
    g_free(manifest->name);
    g_free(manifest->text);
    g_free(manifest->folded);
    g_free(manifest);
}

static char *joined(GHashTable *statements)
{
    g_autoptr(GPtrArray) sorted = string_set_sorted(statements);
    g_ptr_array_add(sorted, nullptr);
    return g_strjoinv("\n", (char **)sorted->pdata);
}

char *manifest_statements(const Manifest *manifest, const char *name)
{
    /* @ stands for the name, in any of its spellings. */
    static const char *const versioned[] = {
        /* name==1.0, name[extra]>=1,<2 ; marker, name=1.0=build, name @ URL */
        "(?<![\\w./-])(@(?:\\[[^\\]]*\\])?[ \\t(]*(?:[=<>!~]=?[ \\t]*\\d|===|\\x40 "
        ")[^'\"\\n\\\\]*)",
        /* A key of TOML, JSON or INI, with the lines that are indented under it */
        "^(([ \\t]*+)['\"]?@['\"]?[ \\t]*(?:=(?!=)|:[ \\t]*\\{).*(?:\\n\\2[ \\t]+\\S.*)*)",
        /* A package of a lock file, up to its list of files or dependencies */
        "^[ \\t-]*(name[ \\t]*[=:][ \\t]*['\"]?@['\"]?$"
        "(?:\\n[ \\t]*(?:version|source|url|vcs|rev|ref|git)\\w*[ \\t]*[=:].*)+)",
        /* A table of Poetry's or uv's, up to the next */
        "^(\\[[\\w.-]*(?:dependencies|sources)\\.['\"]?@['\"]?\\](?:\\n(?!\\[).*)*)",
        /* A wheel or an archive of sources */
        "(?:^|[/\\s'\"])(@-\\d[\\w.+!-]*\\.(?:whl|tar\\.gz|zip))",
        /* A URL of a package or a repository */
        "^(.*(?:://|egg=)(?:\\S*/)?@(?:-\\d|\\.git|\\x40|/archive|$)\\S*)",
    };
    static const char bare[] = "(?:^[ \\t-]*|[\\[,][ \\t]*(?=['\"]))['\"]?(@(?:\\[[^\\]]*\\])?)"
                               "(?=['\";]|[ \\t]*$)";
    g_autofree char *normal = normalized_name(name);
    if (!strstr(manifest->folded, normal))
        return g_strdup("");
    g_autofree char *escaped = g_regex_escape_string(normal, -1);
    g_autofree char *spellings = replaced("\\\\?-", escaped, "[-_.]+");
    g_autoptr(GHashTable) statements = string_set_new();
    guint count = G_N_ELEMENTS(versioned) + (manifest->lists_requirements ? 1 : 0);
    for (guint i = 0; i < count; i++) {
        g_autofree char *pattern =
            replaced("@", i < G_N_ELEMENTS(versioned) ? versioned[i] : bare, spellings);
        collect(pattern, manifest->text, statements);
    }
    return joined(statements);
}

/* The part of the file that says what every installation needs, or nullptr. Free it. */
static char *required_part(const Manifest *manifest)
{
    if (matches("(^|[\\W_])(dev|test|doc|lint|ci|build|constraint)", manifest->name))
        return nullptr;
    if (g_str_equal(manifest->name, "setup.py"))
        return replaced(
            "\\b(extras_require\\s*=\\s*\\{[^}]*|(tests|setup)_requires?\\s*=\\s*\\[[^\\]]*)",
            manifest->text, "");
    if (manifest->lists_requirements && matches("\\.(txt|in|pip)$", manifest->name))
        return g_strdup(manifest->text);
    return first_match("^\\[project\\](?:\\n(?!\\[).*)*?\\ndependencies\\s*=\\s*\\K\\[(?:\\s*(?:\"["
                       "^\"]*\"|'[^']*')\\s*,?)*|"
                       "^\\[(?:tool\\.poetry\\.dependencies|packages)\\]\\K(?:\\n(?!\\[).*)*|"
                       "^install_requires[ \\t]*=\\K.*(?:\\n[ \\t]+.*)*",
                       manifest->text);
}

gboolean manifest_is_inline(const Manifest *manifest)
{
    return manifest->is_inline;
}

gboolean manifest_is_lock(const Manifest *manifest)
{
    return matches("lock(\\.[\\w.]+)?$", manifest->name);
}

GHashTable *manifest_requirements(const Manifest *manifest)
{
    /* What follows a requirement that is optional, or is for another system or an older Python. */
    static const char elsewhere[] =
        "(?![^,\\n]*(?:==\\s*\\W+(?:win|darwin|nt)|version\\s*<)|.*optional)";
    static const char quoted[] =
        "[\\[,]\\s*['\"](\\w[\\w.-]*+(?:\\[[\\w-]+\\])?)(?=[\\s\\[(<>=!~;'\"])(?!['\"]\\s*:)";
    static const char on_its_line[] =
        "^[ \\t]*(?!python\\b[^-_])(\\w[\\w.-]*+(?:\\[[\\w-]+\\])?)(?![:+])";
    g_autoptr(GHashTable) spelled = string_set_new();
    if (manifest_is_lock(manifest))
        collect("^name = \"([\\w.-]+)\"$", manifest->text, spelled);
    g_autofree char *part = required_part(manifest);
    if (!part)
        return normalized_names(spelled);
    gboolean is_quoted = *part == '[' || g_str_equal(manifest->name, "setup.py");
    g_autofree char *pattern = g_strconcat(is_quoted ? quoted : on_its_line, elsewhere, nullptr);
    collect(pattern, part, spelled);
    return normalized_names(spelled);
}

char *manifest_script(const Manifest *manifest, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        replaced("@", "(?<![\\w.-])@['\"]?[ \\t]*=[ \\t]*(?:\\{[^}]*?)?['\"]?([\\w.]+ ?: ?[\\w.]+)",
                 escaped);
    g_autoptr(GHashTable) statements = string_set_new();
    collect(pattern, manifest->text, statements);
    return joined(statements);
}

char *manifest_entry_points(const Manifest *manifest)
{
    g_autoptr(GHashTable) statements = string_set_new();
    collect("^(\\[.*(?:entry.points|poetry\\.plugins).*\\](?:\\n(?!\\[).*)*)", manifest->text,
            statements);
    collect("\\b(entry_points\\s*=\\s*\\{[^}]*)", manifest->text, statements);
    /* A setup.py may gather "NAME = MODULE:OBJECT" anywhere, in a list or in one long string. */
    if (g_str_equal(manifest->name, "setup.py") && strstr(manifest->text, "entry_points"))
        collect("(?:^[ \\t]+|['\"])([\\w.-]+ *= *[a-z_][\\w.]*(?: ?: ?[\\w.]+)?)(?=['\"\\n])",
                manifest->text, statements);
    return joined(statements);
}

gboolean manifest_allows(const Manifest *manifest, const char *name, const char *version)
{
    g_autofree char *statements = manifest_statements(manifest, name);
    g_autoptr(GHashTable) pins = string_set_new();
    collect("(?:==|version=)(\\d[\\d.]*+)(?!\\*)", statements, pins);
    g_autofree char *installed = replaced("(\\.0)*[^\\d.].*|(\\.0)+$", version, "");
    g_autoptr(GPtrArray) each = string_set_sorted(pins);
    FOR_EACH (const char, pin, each) {
        g_autofree char *pinned = replaced("(\\.0)*\\.?$", pin, "");
        if (g_str_equal(pinned, installed))
            return TRUE;
    }
    return each->len == 0;
}

gboolean pins_tools(const char *file)
{
    return matches("^(\\.python-version|\\.tool-versions|\\.?mise\\.toml)$", path_name(file));
}

char *manifest_python(const Manifest *manifest)
{
    /* A line of .tool-versions, mise.toml, environment.yml or pixi.toml */
    const char *pattern = "^[ \\t-]*python[ \\t=\"']+\\K\\d\\.\\d+(?:\\.\\d+)?t?(?=[\\s\"'=.]|\\z)";
    if (g_str_equal(manifest->name, ".python-version"))
        pattern = "^(?:\\xef\\xbb\\xbf)?[ \\t]*(?:cpython[-@]?)?\\K[^\\s#]+";
    else if (g_str_equal(manifest->name, "Pipfile"))
        pattern = "^python_(?:full_)?version[ \\t=\"']+\\K[\\d.]+";
    char *pin = first_match(pattern, manifest->text);
    return pin ? pin : g_strdup("");
}

static gboolean mentions(const char *text, const char *name)
{
    g_autofree char *folded = normalized_name(text), *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?:['\"]|^[ \\t]+|= *)%s(?![\\w-])", escaped);
    return matches(pattern, folded);
}

char *manifest_extra_for(const Manifest *manifest, const char *name)
{
    static const char section[] =
        "^\\[(?:project\\.optional-dependencies|tool\\.poetry\\.extras|options\\.extras_require)\\]"
        "(?:\\n(?!\\[).*)*|\\bextras_require\\s*=\\s*\\{[^}]*";
    static const char needs[] = "(?:^dependencies|install_requires)[ \\t]*=.*(?:\\n[ \\t]+.*)*";
    /* KEY = ... up to the next line that is not indented, or 'KEY': [...] */
    static const char extra[] = "^(?|['\"]?([\\w.-]+)['\"]?[ \\t]*(=.*(?:\\n[ \\t]+.*)*)|"
                                ".*?['\"]([\\w.-]+)['\"]\\s*:(\\s*\\[[^\\]]*))";
    g_autofree char *required = first_match(needs, manifest->text);
    g_autofree char *extras = first_match(section, manifest->text);
    if (!extras || (required && mentions(required, name)))
        return nullptr;
    g_autoptr(GRegex) regex = g_regex_new(extra, FLAGS, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    const char *body = extras + strcspn(extras, "{\n") + 1;
    for (g_regex_match(regex, MIN(body, extras + strlen(extras)), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        g_autofree char *list = g_match_info_fetch(match, 2);
        if (mentions(list, name))
            return g_match_info_fetch(match, 1);
    }
    return nullptr;
}
