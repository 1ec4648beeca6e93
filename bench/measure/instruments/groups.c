#include "groups.h"

typedef enum {
    BY_FILE,
    BY_NAME,
} Match;

/* The first row that matches wins. Case is ignored. */
static const struct {
    const char *group;
    Match match;
    const char *pattern;
} rows[] = {
    {KERNEL_GROUP, BY_FILE, "^\\[kernel|\\.ko"},
    {"dynamic linker", BY_FILE, "/ld-[^/]*$"},
    {"allocation", BY_NAME,
     "malloc|calloc|realloc|^c?free$|^_int_|^unlink_chunk|^_?mi_|^_?Py(Mem|Object)_(Raw)?Free|"
     "arena|pool"},
    {"C library", BY_FILE, "/lib(c|m|pthread|dl)[-.][^/]*$"},
    {"no symbol", BY_NAME, "^\\[unknown\\]$"},
    {"unmarshalling", BY_NAME, "^r_|marshal|^read_object"},
    {"interning", BY_NAME, "intern(?!al)|hashtable|immortalize"},
    {"garbage collection", BY_NAME,
     "(^|_)gc(_|$)|^_?PyGC|^visit_|traverse|unreachable|_refs$|garbage|untrack|weakrefs$|"
     "^mark_|is_gc"},
    {"compiling", BY_NAME,
     "^compiler?_|^_?PyCompile|pegen|_rule$|^_(tmp|loop|gather)|^tok_|tokenizer|symtable|assemble|"
     "^codegen|PyCfg|^cfg_|basicblock|^_?PyAST|^ast(fold)?_|^validate_|instr_?seq|^optimize_"},
    {"code objects", BY_NAME,
     "^_?Py(Static)?Code_|^code_|^init_code|deepfreeze|deopt|BaseCode|"
     "BaseOpcode|localsplus"},
    {"type set-up", BY_NAME,
     "^type_(?!getattr|call)|^_?Py(Static)?Type_(?!Lookup|IsSubtype|Generic|Alloc)|slot(dups|ptr|_"
     "dispatchers)|update_(one_|all_)?slot|^add_(operators|subclass|methods)|^inherit_|mro|"
     "^PyDescr_New|^descr_new|version_tag|static_(builtin|type)|remove_(all_)?subclass|^pmerge"},
    {"freeing objects", BY_NAME, "dealloc|_clear$|^free_keys|keys_decref"},
    {"dictionaries", BY_NAME, "dict|unicodekeys|find_empty_slot|build_indices|new_keys|^insert_"},
    {"strings", BY_NAME, "unicode|ascii|utf_?8|siphash|HashBytes|HashBuffer|^ucs|find_max_?char"},
    {"running bytecode", BY_NAME,
     "^_?PyEval_|_TAIL_CALL|speciali[sz]e|frame|call|initialize_locals|[gs]etattr|Type_Lookup|"
     "GetMethod|StackRef"},
    {"other functions", BY_NAME, ""},
};

const char *function_group(const char *function, const char *file)
{
    static GRegex *compiled[G_N_ELEMENTS(rows)];
    gsize i = 0;
    for (; i + 1 < G_N_ELEMENTS(rows); i++) {
        if (!compiled[i])
            compiled[i] = g_regex_new(rows[i].pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
        if (g_regex_match(compiled[i], rows[i].match == BY_FILE ? file : function, 0, nullptr))
            break;
    }
    return rows[i].group;
}

char *function_plain_name(const char *function)
{
    return g_utf8_make_valid(function, (gssize)strcspn(function, ".@"));
}
