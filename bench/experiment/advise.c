#include "advise.h"

#include "../launcher/interrupt.h"
#include "advice/kinds.h"
#include "advice/trial.h"

enum {
    /* Of each command, in all. What the other experiments leave goes to the patch's own. */
    MOST_STARTS = 360
};

static void adviser_clear(Adviser *adviser)
{
    g_ptr_array_unref(adviser->changes);
    g_clear_pointer(&adviser->verifier, verifier_free);
    g_clear_pointer(&adviser->code, own_code_free);
    g_ptr_array_unref(adviser->givens);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Adviser, adviser_clear)

void patch_clear(Patch *patch)
{
    g_free(patch->diff);
    g_free(patch->root);
}

static gboolean add_givens(Adviser *adviser, const char *const *texts, GError **error)
{
    for (const char *const *text = texts; *text; text++) {
        Given *given = given_new(*text, &adviser->bench->settings, error);
        if (!given)
            return FALSE;
        g_ptr_array_add(adviser->givens, given);
    }
    return TRUE;
}

static gboolean study(Adviser *adviser, GError **error)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    FOR_EACH (Given, given, adviser->givens) {
        if (!given->profile && !given_profile(given, adviser->bench, error))
            return FALSE;
        g_ptr_array_add(subjects, given->subject);
    }
    adviser->code = own_code_new(subjects, error);
    if (!adviser->code)
        return FALSE;
    if (!verifier_has_commands(adviser->verifier))
        return TRUE;
    adviser_announce(adviser, "verifying", "without any change");
    return verifier_begin(adviser->verifier, &adviser->code->files, error);
}

static gboolean is_in_patch(const Change *change)
{
    return change->advice->standing == STANDING_IN_PATCH;
}

/* Of the patch as far as the first `count` changes. One that cannot be written is a flaw too. */
static gboolean find_flaw(Adviser *adviser, guint count, GError **flaw, GError **error)
{
    g_autoptr(NamedList) overlay = adviser_overlay(adviser, count, flaw);
    if (named_list_length(overlay) && !trial_behaviour_of_all(adviser, overlay, flaw, error))
        return FALSE;
    if (named_list_length(overlay) && !*flaw && verifier_has_commands(adviser->verifier)) {
        adviser_announce(adviser, "verifying", "with changes");
        verifier_run(adviser->verifier, overlay, flaw);
    }
    return interrupt_signal() ? FAIL(error, "interrupted") : TRUE;
}

/* A test suite may take long, so all changes are tried at once before any is tried by itself. */
static gboolean drop_flawed(Adviser *adviser, GError **error)
{
    g_autoptr(GError) flaw = nullptr;
    if (!find_flaw(adviser, adviser->changes->len, &flaw, error))
        return FALSE;
    for (guint i = 0; flaw && i < adviser->changes->len; i++) {
        const Change *change = adviser->changes->pdata[i];
        g_autoptr(GError) own_flaw = nullptr;
        if (is_in_patch(change) && !find_flaw(adviser, i + 1, &own_flaw, error))
            return FALSE;
        if (own_flaw)
            advice_drop(change->advice, own_flaw->message);
    }
    return TRUE;
}

/* On top of the changes before it that are in the patch. */
static gboolean measure_change(Adviser *adviser, guint position, GError **error)
{
    const Change *change = adviser->changes->pdata[position];
    g_autoptr(GArray) edits = adviser_edits(adviser, position);
    g_autoptr(NamedList) before = own_code_overlay(adviser->code, edits, error);
    g_array_append_vals(edits, change->edits->data, change->edits->len);
    g_autoptr(NamedList) after = before ? own_code_overlay(adviser->code, edits, error) : nullptr;
    const Launch *launch = change->given->subject->launch;
    return after && trial_measure(adviser, change->given, (Variant){launch, before},
                                  (Variant){launch, after}, change->advice, error);
}

static gboolean make_patch(Adviser *adviser, GError **error)
{
    propose_deferrals(adviser);
    propose_pause(adviser);
    if (!drop_flawed(adviser, error))
        return FALSE;
    gboolean has_shrunk = FALSE;
    for (guint i = 0; i < adviser->changes->len; i++) {
        const Change *change = adviser->changes->pdata[i];
        gboolean was_in_patch = is_in_patch(change);
        if (change->advice->standing != STANDING_DROPPED && !measure_change(adviser, i, error))
            return FALSE;
        has_shrunk |= was_in_patch && !is_in_patch(change);
    }
    return has_shrunk ? drop_flawed(adviser, error) : TRUE;
}

static gboolean confirm(Adviser *adviser, double elapsed_s, GError **error)
{
    g_autoptr(NamedList) patch = adviser_overlay(adviser, adviser->changes->len, error);
    if (!patch)
        return FALSE;
    if (named_list_length(patch))
        adviser_announce(adviser, "measuring", "the whole patch");
    FOR_EACH (const Given, given, adviser->givens) {
        double budget_s = MOST_STARTS * given->start_ns / 1e9 - elapsed_s / adviser->givens->len;
        if (!trial_confirm(adviser, given, patch, budget_s, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_patch(const Adviser *adviser, Patch *patch, GError **error)
{
    g_autoptr(GArray) edits = adviser_edits(adviser, adviser->changes->len);
    if (!edits->len)
        return TRUE;
    *patch = (Patch){
        .diff = own_code_diff(adviser->code, edits, error),
        .root = g_strdup(adviser->code->files.root),
        .is_for_git = adviser->code->files.is_checkout,
    };
    return patch->diff != nullptr;
}

gboolean advise_run(Bench *bench, const Advising *advising, Result *result, Patch *patch,
                    GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    result_begin_advice(result);
    g_auto(Adviser) adviser = {
        .bench = bench,
        .result = result,
        .givens = g_ptr_array_new_with_free_func((GDestroyNotify)given_free),
        .verifier = verifier_new(advising->verify, error),
        .changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
    };
    if (!adviser.verifier || !add_givens(&adviser, advising->texts, error))
        return FALSE;
    gboolean (*const steps[])(Adviser *, GError **) = {
        advise_on_bytecode, study,          advise_on_launcher, advise_on_pth_files,
        make_patch,         advise_on_exit, advise_on_bounds,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!steps[i](&adviser, error))
            return FALSE;
    return confirm(&adviser, g_timer_elapsed(timer, nullptr), error) &&
           write_patch(&adviser, patch, error);
}
