#include "commands.h"

#include "../subject/command.h"
#include "../subject/level/level.h"
#include "../subject/pitfalls.h"
#include "../subject/revision/revision.h"
#include "../subject/shadows.h"

static Launch *parse(const char *text, const Settings *settings, GError **error)
{
    Launch *launch = command_parse(text, error);
    if (launch)
        launch_set_conditions(launch, &settings->conditions);
    return launch;
}

static gboolean add_typed(const Commands *commands, const Settings *settings, Result *result,
                          GPtrArray *subjects, GError **error)
{
    for (const char *const *text = commands->texts; *text; text++) {
        g_autoptr(Launch) launch = parse(*text, settings, error);
        if (!launch || !launch_resolve(launch, error))
            return FALSE;
        subjects_add(subjects, result_add_arm(result, *text), g_steal_pointer(&launch));
    }
    return TRUE;
}

static gboolean add_revisions(const Commands *commands, const Settings *settings, Result *result,
                              GPtrArray *subjects, GError **error)
{
    g_autoptr(Launch) launch = parse(commands->texts[0], settings, error);
    if (!launch)
        return FALSE;
    RevisionRequest request = {
        .revision = commands->base,
        .head = commands->head,
        .build = commands->build,
        .shared = commands->shared,
        .command = launch,
        .may_be_new = commands->added && g_strv_contains(commands->added, commands->texts[0]),
        .invocation = commands->invocation,
        .announce = settings->announce,
    };
    return revision_add_subjects(&request, commands->texts[0], result, subjects, error);
}

static void name_arms(const Commands *commands, guint named, Result *result)
{
    g_autoptr(UniqueNames) taken = unique_names_new(" #");
    for (guint i = 0; i < result->arms->len; i++) {
        Arm *arm = result->arms->pdata[i];
        g_autofree char *wanted = g_utf8_make_valid(i < named ? commands->names[i] : arm->name, -1);
        g_free(arm->name);
        arm->name = unique_names_claim(taken, wanted);
    }
}

GPtrArray *commands_prepare(const Commands *commands, const Settings *settings, Result *result,
                            GError **error)
{
    guint count = commands->base ? 2 : g_strv_length((char **)commands->texts);
    guint named = commands->names ? g_strv_length((char **)commands->names) : 0;
    if (named > count) {
        (void)FAIL(error, "there are %u names for %u commands", named, count);
        return nullptr;
    }
    g_autoptr(GPtrArray) subjects = subjects_new();
    gboolean added = commands->base ? add_revisions(commands, settings, result, subjects, error)
                                    : add_typed(commands, settings, result, subjects, error);
    if (!added)
        return nullptr;
    name_arms(commands, named, result);
    if (!level_subjects(subjects, commands->base ? LEVEL_REVISIONS : LEVEL_COMMANDS, result, error))
        return nullptr;
    if (!commands->base && !shadows_check(subjects, error))
        return nullptr;
    pitfalls_of_commands(subjects, result);
    return g_steal_pointer(&subjects);
}
