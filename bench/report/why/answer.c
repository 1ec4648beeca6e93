/* The sentences with which `why` opens, and a failed gate explains itself. */
#include "why.h"

#include "../../../drivers/activity_names.h"
#include "../../../drivers/phase_names.h"

#include <math.h>

enum {
    CAUSES_NAMED = 4
};

/* A cause is named if it has this share of the first. */
constexpr double LEAST_SHARE = 0.08;
/* As shares of a part. */
constexpr double NEARLY_ALL = 0.8;
constexpr double MOST = 0.5;

typedef struct {
    const Why *why;
    const Part *part;
    gboolean is_first;
    GString *text;
} Sentence;

static void take(GString *text, char *more)
{
    g_string_append(text, more);
    g_free(more);
}

static gboolean is_saving(const Sentence *sentence)
{
    return sentence->part->amount.value < 0;
}

/* ": 144 ms of 281", ": 45 ms" or ": +5.2 ms" */
static void add_amount(const Sentence *sentence)
{
    const Why *why = sentence->why;
    g_string_append(sentence->text, ": ");
    if (why->sides == 2)
        g_string_append_c(sentence->text, is_saving(sentence) ? '-' : '+');
    take(sentence->text, why_size_text(sentence->part->amount.value));
    g_string_append(sentence->text, " ms");
    if (why->sides == 1 && sentence->is_first) {
        g_string_append(sentence->text, " of ");
        take(sentence->text, why_size_text(why->whole.ns[0]));
    }
}

static void add_capitalized(GString *text, const char *words)
{
    if (*words)
        g_string_append_printf(text, "%c%s", g_ascii_toupper(*words), words + 1);
}

/* `others` counts further lines that import the same. */
static void add_statement(GString *text, const Part *import, const ImportDetail *detail,
                          guint others)
{
    g_string_append(text, detail->where);
    if (others) {
        g_string_append(text, " and ");
        take(text, why_count_text(others, "more lines"));
    }
    g_string_append_printf(text, " %s%s%s %s%s", import->amount.value < 0 ? "no longer " : "",
                           detail->modules ? "import" : "look", others ? "" : "s",
                           detail->modules ? "" : "in vain for ", import->name);
    if (detail->process)
        g_string_append(text, ", in a child process");
}

static void add_what_stays(GString *text, double ns, double goes_ns, const char *needed_by)
{
    if (goes_ns >= NEARLY_ALL * ns)
        return;
    gboolean is_nothing = goes_ns < ns / 20;
    g_autofree char *size = why_size_text(goes_ns);
    if (is_nothing)
        g_string_append(text, "; removing that saves nothing");
    else
        g_string_append_printf(text, "; only %s ms would go", size);
    if (needed_by)
        g_string_append_printf(text, ", as %s needs %s", needed_by, is_nothing ? "it" : "the rest");
}

static void say_import(const Sentence *sentence)
{
    GString *text = sentence->text;
    double ns = sentence->part->amount.value;
    ImportDetail detail = why_import(sentence->why, sentence->part);
    Removal removal = why_removal(sentence->why, sentence->part);
    gboolean takes_all = !detail.is_from_site && removal.together_ns > removal.alone_ns + ns / 10;
    add_statement(text, sentence->part, &detail, takes_all ? removal.others : 0);
    add_amount(sentence);
    if (detail.modules) {
        g_string_append(text, ", ");
        take(text, why_count_text(detail.modules, "modules"));
    }
    if (detail.mostly)
        g_string_append_printf(text, ", mostly %s", detail.mostly);
    g_free(detail.mostly);
    if (takes_all)
        add_what_stays(text, ns, removal.together_ns, removal.still_needed_by);
    else if (removal.is_known)
        add_what_stays(text, ns, removal.alone_ns, removal.needed_by);
}

static void say_garbage(const Sentence *sentence, const ActivityDetail *detail)
{
    if (sentence->is_first || sentence->why->sides == 2) {
        g_string_append(sentence->text, "Garbage collection");
        add_amount(sentence);
    } else {
        g_autofree char *size = why_size_text(sentence->part->amount.value);
        g_string_append_printf(sentence->text, "Another %s ms is garbage collection", size);
    }
    if (detail->exit_share > MOST)
        g_string_append(sentence->text, ", most of it at exit");
    else if (detail->exit_share > MOST / 2)
        g_string_append_printf(sentence->text, ", %.0f%% of it at exit", 100 * detail->exit_share);
}

static void add_lines(GString *text, const ActivityDetail *detail)
{
    if (!detail->line_count)
        return;
    if (detail->first_line_share > MOST) {
        g_string_append_printf(text, ", most of it at %s", detail->lines[0]);
        return;
    }
    guint named = MIN(detail->line_count, LINES_NAMED - 1);
    for (guint i = 0; i < named; i++)
        g_string_append_printf(text, i ? ", %s" : ", at %s", detail->lines[i]);
    g_string_append(text, " and elsewhere");
}

/* As in "native.py:3 starts 8 processes" and "Starting 8 processes". */
static const struct {
    const char *does, *doing;
} verbs[ACTIVITY_COUNT] = {
    [ACTIVITY_COMPILING] = {"compiles", "Compiling"}, [ACTIVITY_CLASSES] = {"builds", "Building"},
    [ACTIVITY_LISTING] = {"lists", "Listing"},        [ACTIVITY_METADATA] = {"reads", "Reading"},
    [ACTIVITY_REGEX] = {"compiles", "Compiling"},     [ACTIVITY_CHILD] = {"starts", "Starting"},
};

/* "8 processes" or "/tmp (30,000 entries)"; nullptr where no count explains the amount. Free it. */
static char *object_of(const Sentence *sentence, const ActivityDetail *detail)
{
    if (is_saving(sentence))
        return nullptr;
    if (detail->folder) {
        g_autofree char *entries = why_count_text((double)detail->entries, "entries");
        return g_strdup_printf("%s (%s)", detail->folder, entries);
    }
    return detail->calls >= 1 ? why_count_text(detail->calls, detail->unit) : nullptr;
}

static void say_activity(const Sentence *sentence)
{
    GString *text = sentence->text;
    ActivityDetail detail = why_activity(sentence->why, sentence->part);
    Activity activity = activity_by_name(sentence->part->name);
    if (activity == ACTIVITY_GARBAGE) {
        say_garbage(sentence, &detail);
        return;
    }
    g_autofree char *object = verbs[activity].does ? object_of(sentence, &detail) : nullptr;
    gboolean is_one_line = detail.first_line_share > NEARLY_ALL;
    if (is_one_line && object)
        g_string_append_printf(text, "%s %s %s", detail.lines[0], verbs[activity].does, object);
    else if (is_one_line)
        g_string_append_printf(text, "%s, %s", detail.lines[0], why_label(sentence->part));
    else if (object)
        g_string_append_printf(text, "%s %s", verbs[activity].doing, object);
    else
        add_capitalized(text, why_label(sentence->part));
    add_amount(sentence);
    if (!object && detail.calls != 0 && (detail.calls < 0) == is_saving(sentence)) {
        g_autofree char *calls = why_count_text(detail.calls, detail.unit);
        g_string_append_printf(text, ", %s%s", calls, is_saving(sentence) ? " fewer" : "");
    }
    if (!is_one_line && !detail.folder)
        add_lines(text, &detail);
}

static void say_distribution(const Sentence *sentence)
{
    g_autofree char *versions = why_versions_text(sentence->why, sentence->part);
    g_string_append_printf(sentence->text, "%s %s", sentence->part->name, versions);
    add_amount(sentence);
    const Part *import = why_leading_import(sentence->why, sentence->part);
    if (!import)
        return;
    ImportDetail detail = why_import(sentence->why, import);
    g_string_append(sentence->text, ", mostly because ");
    add_statement(sentence->text, import, &detail, 0);
    g_free(detail.mostly);
}

static const char *step_in_words(const char *step)
{
    static const char *const words[][2] = {
        {"find", "Finding"},
        {"read", "Reading"},
        {"unmarshal", "Unmarshalling"},
        {"compile", "Compiling"},
        {"load", "Loading"},
        {"initialize", "Initializing"},
        {"execute", "Running the body of"},
    };
    for (gsize i = 0; step && i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(step, words[i][0]))
            return words[i][1];
    return "Importing";
}

static void say_module(const Sentence *sentence)
{
    const Part *part = sentence->part;
    const char *process = module_process(part->name);
    if (g_str_equal(part->name, OWN_MODULES)) {
        g_autofree char *count = why_count_text(part->share[0]->modules->len, "modules");
        g_string_append_printf(sentence->text, "Loading the program's own %s", count);
    } else if (module_is_main(part->name)) {
        g_string_append_printf(sentence->text, "Running %s, spread over many lines",
                               process ? process : "the program itself");
    } else {
        g_string_append_printf(sentence->text, "%s %s",
                               step_in_words(why_leading_step(sentence->why, part)), part->name);
    }
    add_amount(sentence);
}

static void say_phase(const Sentence *sentence)
{
    const Part *part = sentence->part;
    Phase phase = phase_by_name(part->name);
    if (phase == PHASE_EXEC)
        g_string_append(sentence->text, "Before Python starts (any wrapper, and dynamic loading)");
    else if (phase == PHASE_EXIT)
        g_string_append(sentence->text, "After Python ends (the kernel, and any wrapper)");
    else if (phase < PHASE_COUNT)
        g_string_append_printf(sentence->text, "The phase '%s'", why_label(part));
    else if (g_str_equal(part->name, PYTHON_ITSELF))
        g_string_append(sentence->text, part->name);
    else
        g_string_append_printf(sentence->text, "Running %s", part->name);
    add_amount(sentence);
}

static char *say(const Why *why, const Part *part, gboolean is_first)
{
    Sentence sentence = {.why = why, .part = part, .is_first = is_first, .text = g_string_new("")};
    switch (part->kind) {
    case PART_IMPORT:
        say_import(&sentence);
        break;
    case PART_ACTIVITY:
        say_activity(&sentence);
        break;
    case PART_LINE:
        g_string_append_printf(sentence.text, "Running the line %s", part->name);
        add_amount(&sentence);
        break;
    case PART_DISTRIBUTION:
        say_distribution(&sentence);
        break;
    case PART_MODULE:
        say_module(&sentence);
        break;
    default:
        say_phase(&sentence);
    }
    return g_string_free(g_string_append_c(sentence.text, '.'), FALSE);
}

/* It is no news that Python must start, unless there is little else. */
static gboolean is_worth_naming(const Why *why, const Part *part)
{
    return !g_str_equal(part->name, PYTHON_ITSELF) || part->amount.value > why->whole.ns[0] / 4;
}

static char *say_nothing_found(const Why *why)
{
    gsize rounds = why->whole.amount.count;
    if (!why_has_enough_rounds(why))
        return g_strdup_printf("There were too few rounds (%zu) to tell a cause from noise.",
                               rounds);
    if (why->seeks_growth)
        return g_strdup_printf(
            "No single cause stood out in %zu rounds; 'startbench why --budget 60' looks for "
            "longer.",
            rounds);
    return g_strdup_printf("No cause stood out from noise in %zu rounds.", rounds);
}

static void say_moved_import(const Why *why, GPtrArray *sentences)
{
    MovedImport moved = why_moved_import(why);
    if (moved.name)
        g_ptr_array_add(sentences,
                        g_strdup_printf("Both load %s; its importer has moved from %s to %s.",
                                        moved.name, moved.before, moved.after));
}

void why_conclude(const Why *why, GPtrArray *sentences)
{
    guint named = 0;
    double first_ns = 0;
    FOR_EACH (const Part, part, why->answer.ranked) {
        if (named == CAUSES_NAMED)
            break;
        if (fabs(part->amount.value) < LEAST_SHARE * first_ns || !is_worth_naming(why, part))
            continue;
        first_ns = MAX(first_ns, fabs(part->amount.value));
        g_ptr_array_add(sentences, say(why, part, named++ == 0));
    }
    if (!named)
        g_ptr_array_add(sentences, say_nothing_found(why));
    if (why->sides == 2 && named < CAUSES_NAMED)
        say_moved_import(why, sentences);
}
