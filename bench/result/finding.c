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
    [FINDING_FAILED_IN_COMPANY] =
        {"failed-in-company",
         "A start of '{1}' failed while it shared a CPU ({2}), so only ordinary rounds count."},
    [FINDING_BYTECODE_FROM_CACHE] =
        {"bytecode-from-cache", "{1} reads bytecode from the cache, because the .pyc is missing or "
                                "stale for {2}; as the owner of the files, run: {3}"},
    [FINDING_LEFT_ON_DISK] = {"left-on-disk",
                              "{1} leaves on disk what does not work from an archive: {2}."},
    [FINDING_ONE_PYTHON] = {"one-python", "Only {1} is measured; {2}"},
    [FINDING_SHIM] = {"shim", "{1} starts through a shim, which can cost more than Python does: "
                              "name the real executable, {2}."},
    [FINDING_DEBUG_BUILD] =
        {"debug-build", "{1} is a debug build, which starts far slower: measure a release build."},
    [FINDING_NO_PGO] = {"no-pgo",
                        "{1} was built without PGO, unlike the builds that most people run: "
                        "configure with --enable-optimizations, or try -p conda:{2}."},
    [FINDING_DIFFERENT_BUILDS] = {"different-builds",
                                  "Builds are being compared as well as versions: {1}. Take all "
                                  "from one source, as in -p conda:3.11 -p conda:3.13."},
    [FINDING_UNEVEN_PTH_FILES] = {"uneven-pth-files",
                                  "Not every side runs these .pth files, which cost 0.4 to 2 ms "
                                  "each: {1}. Install the same packages on all sides."},
    [FINDING_OF_COMMAND] = {"of-command", "For '{1}': {2}"},
    [FINDING_NOT_COUNTED] = {"not-counted", "Not counted: {1}: {2}."},

    [FINDING_NONE] = {"none", "none"},
    [FINDING_COUNTERS] = {"counters", "hardware counters work, in {1} scope"},
    [FINDING_NO_COUNTERS] = {"no-counters", "{1}: gate on {2} instead"},
    [FINDING_PINNING] = {"pinning", "works"},
    [FINDING_NO_PINNING] = {"no-pinning",
                            "is refused, which widens intervals: allow sched_setaffinity"},
    [FINDING_RESOLUTION_FINE] = {"resolution-fine",
                                 "a change of {1}% in an empty start shows in {2} s ({3} rounds); "
                                 "four times as long halves that"},
    [FINDING_RESOLUTION_COARSE] = {"resolution-coarse",
                                   "a change of {1}% in an empty start shows in {2} s ({3} "
                                   "rounds); stop other work, or raise --budget"},
    [FINDING_RESOLUTION_UNKNOWN] = {"resolution-unknown",
                                    "unknown, since Python failed or was too slow"},
    [FINDING_WATCHING] = {"watching", "programs can be watched, as every measurement needs"},
    [FINDING_NO_WATCHING] = {"no-watching", "nothing can be measured: {1}"},
    [FINDING_PERF] = {"perf", "why can name C functions"},
    [FINDING_NO_PERF] = {"no-perf", "install linux-perf for why to name C functions"},
    [FINDING_VALGRIND] = {"valgrind", "check can gate on simulated instructions"},
    [FINDING_NO_VALGRIND] = {"no-valgrind",
                             "install it for check to gate on simulated instructions"},
    [FINDING_FETCHER] = {"fetcher", "others are fetched with {1}"},
    [FINDING_NO_FETCHER] = {"no-fetcher", "install micromamba or uv to get others"},
    [FINDING_RELEASE_BUILD] = {"release-build", "a release build by {1}"},
    [FINDING_DRIVERS] = {"drivers", "all can be built, with {1} linkage"},
    [FINDING_NO_DRIVERS] = {"no-drivers", "{1}: {2}"},
    [FINDING_START_FAILS] = {"start-fails", "an empty program {1}: to see why, run {2} -c pass"},
    [FINDING_PTH_FILE] = {"pth-file", "{1} costs every start {2} ms: if you do not need it, "
                                      "uninstall its package or use a fresh venv"},
    [FINDING_CHEAP_PTH_FILE] = {"cheap-pth-file",
                                "without {1}, a start would be only {2} ms shorter"},
    [FINDING_PTH_FILE_IMPORTS] =
        {"pth-file-imports",
         "{1} imports {2}. Without it an empty start would be {3} ms shorter, and "
         "that of a program that needs those modules only {4} ms; "
         "'startbench why' tells which yours is"},
    [FINDING_BYTECODE] = {"bytecode", "every module has a valid .pyc"},
    [FINDING_NO_BYTECODE] =
        {"no-bytecode",
         "the .pyc is missing or stale for {1}; as the owner of the files, run: {2}"},
    [FINDING_BYTECODE_FORBIDDEN] =
        {"bytecode-forbidden", "PYTHONDONTWRITEBYTECODE keeps a missing .pyc missing: unset it"},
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
    GString *sentence = g_string_new(nullptr);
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
