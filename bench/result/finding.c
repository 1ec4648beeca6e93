#include "finding.h"

#include "message.h"

/* In a wording, {1} to {9} stand for the values. */
static const struct {
    const char *name;
    const char *wording;
} kinds[FINDING_CODES] = {
    [FINDING_TEXT] = {"text", "{1}"},
    [FINDING_EVICTION_UNCONFIRMED] =
        {"eviction-unconfirmed",
         "The kernel does not say which pages of another user's files are cached, so their "
         "eviction is confirmed only by each sample's read_bytes."},
    [FINDING_NO_FUNCTIONS] = {"no-functions", "There is no breakdown by C function: {1}."},
    [FINDING_COMPILES] = {"compiles", "{1} compiles on every start: the .pyc is missing or stale "
                                      "for {2}; as the owner of the files, run: {3}"},
    [FINDING_BYTECODE_LEVELLED] =
        {"bytecode-levelled",
         "Each command was given bytecode from the cache. Without that, {1} compiles on every "
         "start: the .pyc is missing or stale for {2}; as the owner of the files, run: {3}"},
    [FINDING_UNREAD_CHANGE] =
        {"unread-change", "Both sides run the same code: the command reads no changed file ({1})."},
};

Finding *finding_new(FindingCode code, const char *const *values)
{
    guint count = g_strv_length((char **)values);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.code = code, .values = g_new0(char *, count + 1)};
    for (guint i = 0; i < count; i++) {
        if (code == FINDING_TEXT)
            finding->values[i] = message_before_stderr(values[i]);
        else
            finding->values[i] = message_summary(values[i]);
    }
    return finding;
}

void finding_free(Finding *finding)
{
    g_strfreev(finding->values);
    g_free(finding);
}

gboolean finding_equal(const Finding *one, const Finding *other)
{
    return one->code == other->code &&
           g_strv_equal((const char **)one->values, (const char **)other->values);
}

const char *finding_name(FindingCode code)
{
    return kinds[code].name;
}

static gboolean is_placeholder(const char *at)
{
    return at[0] == '{' && at[1] >= '1' && at[1] <= '9' && at[2] == '}';
}

char *finding_sentence(const Finding *finding)
{
    guint count = g_strv_length(finding->values);
    GString *sentence = g_string_new(NULL);
    const char *at = kinds[finding->code].wording;
    while (*at) {
        if (!is_placeholder(at)) {
            g_string_append_c(sentence, *at++);
            continue;
        }
        guint index = at[1] - '1';
        g_string_append(sentence, index < count ? finding->values[index] : "?");
        at += strlen("{1}");
    }
    return g_string_free(sentence, FALSE);
}
