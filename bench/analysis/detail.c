#include "detail.h"

#include "../../drivers/activity_names.h"
#include "../../drivers/phase_names.h"
#include "modules.h"
#include "tally.h"

#include <math.h>

/* Of the whole start. */
constexpr double LEAST_MOVED_SHARE = 0.02;

/* What a side's time counts for, if the part's amount counts as positive. */
static double weight_of(const Why *why, const Part *part, int side)
{
    if (why->sides == 1)
        return 1;
    return (side == 1) == (part->amount.value >= 0) ? 1 : -1;
}

typedef struct {
    Tally *units, *calls, *lines, *folders;
    double exit_ns;
} Tallies;

static void add_site(Tallies *tallies, const ProfileSite *site, double weight, gsize rounds)
{
    const SiteKey *key = &site->key;
    double ns = weight * times_median(site->ns, rounds);
    tally_add(tallies->units, key->unit, ns, key->unit);
    tally_add(tallies->calls, key->unit, weight * (double)site->calls / (double)rounds, nullptr);
    tally_add(tallies->lines, key->line_id, ns, weight > 0 ? key->line : nullptr);
    tally_add(tallies->folders, key->folder, ns, weight > 0 ? site : nullptr);
    if (key->phase && phase_by_name(key->phase) == PHASE_FINALIZE)
        tallies->exit_ns += ns;
}

static void name_lines(ActivityDetail *detail, Tally *lines, double size_ns)
{
    g_autoptr(GPtrArray) ranked = tally_ranked(lines);
    FOR_EACH (const Count, line, ranked) {
        /* The rest is the noise of lines that both sides have. */
        if (!line->item || line->sum < size_ns / 1000 ||
            line->sum < ((const Count *)ranked->pdata[0])->sum / 20)
            break;
        if (!detail->line_count)
            detail->first_line_share = line->sum / size_ns;
        if (detail->line_count < LINES_NAMED)
            detail->lines[detail->line_count] = line->item;
        detail->line_count++;
    }
}

ActivityDetail why_activity(const Why *why, const Part *activity)
{
    g_autoptr(Tally) units = tally_new(), calls = tally_new();
    g_autoptr(Tally) lines = tally_new(), folders = tally_new();
    Tallies tallies = {.units = units, .calls = calls, .lines = lines, .folders = folders};
    for (int side = 0; side < why->sides; side++)
        if (activity->share[side])
            FOR_EACH (const ProfileSite, site, activity->share[side]->sites)
                add_site(&tallies, site, weight_of(why, activity, side), activity->amount.count);
    double size_ns = MAX(fabs(activity->amount.value), 1);
    ActivityDetail detail = {.exit_share = tallies.exit_ns / size_ns};
    const Count *unit = tally_largest(units), *folder = tally_largest(folders);
    /* A count of some other kind of wait would not explain this one. */
    gboolean is_waiting = activity_by_name(activity->name) == ACTIVITY_WAITING;
    if (unit && (!is_waiting || unit->sum > size_ns / 10)) {
        detail.unit = unit->item;
        detail.calls = round(tally_sum(calls, detail.unit)) * (activity->amount.value < 0 ? -1 : 1);
    }
    name_lines(&detail, lines, size_ns);
    if (folder && folder->item && folder->sum > size_ns / 3) {
        detail.folder = ((const ProfileSite *)folder->item)->key.folder;
        detail.entries = ((const ProfileSite *)folder->item)->entries;
    }
    return detail;
}

ImportDetail why_import(const Why *why, const Part *import)
{
    int side = part_larger_side(import);
    const Share *share = import->share[side];
    const Profile *profile = why->arm[side]->profile;
    ImportDetail detail = {
        .where = share->module->where,
        .process = module_process(share->module->name),
        .is_from_site = g_strcmp0(share->module->parent, "site") == 0,
    };
    g_autoptr(Tally) packages = tally_new();
    double all_ns = 0;
    FOR_EACH (const ProfilePart, module, share->modules) {
        g_autofree char *package = profile_package(profile, module->name);
        double ns = times_median(module->ns, import->amount.count);
        tally_add(packages, package, ns, nullptr);
        all_ns += ns;
        detail.modules += !module->has_failed;
    }
    g_autofree char *own = profile_package(profile, share->name);
    const Count *largest = tally_largest(packages);
    if (largest->sum > all_ns / 2 && !g_str_equal(largest->name, own))
        detail.mostly = g_strdup(largest->name);
    return detail;
}

static gboolean is_in_same_file(const char *line, const char *other)
{
    const char *colon = strrchr(line, ':');
    g_autofree char *file = colon ? g_strndup(line, colon + 1 - line) : g_strdup(line);
    return g_str_has_prefix(other, file);
}

MovedImport why_moved_import(const Why *why)
{
    MovedImport moved = {};
    g_autoptr(Account) before = account_new(why->arm[0]->profile, nullptr, FALSE);
    double largest_ns = LEAST_MOVED_SHARE * why->whole.ns[0];
    FOR_EACH (const Share, share, before->shares->items) {
        if (share->kind != PART_IMPORT)
            continue;
        const ProfilePart *old = share->module;
        const ProfilePart *new = named_list_find(why->arm[1]->profile->modules, old->name);
        if (!new || !new->where || g_strcmp0(old->parent, new->parent) == 0 ||
            is_in_same_file(old->where, new->where))
            continue;
        double ns = times_median(share->ns, why->whole.amount.count);
        if (ns > largest_ns) {
            largest_ns = ns;
            moved = (MovedImport){.name = old->name, .before = old->where, .after = new->where};
        }
    }
    return moved;
}

const Part *why_leading_import(const Why *why, const Part *distribution)
{
    FOR_EACH (const Part, import, why->by[PART_IMPORT].ranked) {
        int side = part_larger_side(import);
        const char *importer =
            account_importing_distribution(why->account[side], import->entry[side]);
        if (g_strcmp0(importer, distribution->name) == 0)
            return import->amount.value / distribution->amount.value > 0.5 ? import : nullptr;
    }
    return nullptr;
}

const char *why_version(const Why *why, const Part *distribution, int side)
{
    return side < why->sides ? texts_get(why->arm[side]->profile->versions, distribution->name)
                             : nullptr;
}

double why_step_ns(const Part *module, int side, const char *name)
{
    const ProfilePart *entry = module->entry[side];
    const ProfilePart *step = entry ? named_list_find(entry->steps, name) : nullptr;
    return step ? times_median(step->ns, module->amount.count) : -1;
}

const char *why_leading_step(const Why *why, const Part *module)
{
    g_autoptr(Tally) steps = tally_new();
    for (int side = 0; side < why->sides; side++) {
        if (!module->entry[side])
            continue;
        FOR_EACH (const ProfilePart, step, module->entry[side]->steps->items) {
            double ns = weight_of(why, module, side) * why_step_ns(module, side, step->name);
            if (!g_str_equal(step->name, STEP_OF_GARBAGE))
                tally_add(steps, step->name, ns, step->name);
        }
    }
    const Count *step = tally_largest(steps);
    return step && step->sum > fabs(module->amount.value) / 2 ? step->item : nullptr;
}

const char *why_module_parent(const Part *module, int side)
{
    return module->entry[side] ? module->entry[side]->parent : nullptr;
}

const char *why_module_arrival(const Why *why, const Part *module, int side)
{
    if (!module->entry[side])
        return nullptr;
    if (module_is_main(module->name))
        return "main";
    const Arm *arm = why->arm[side];
    if (!arm->modules || module_process(module->name))
        return module->entry[side]->has_failed ? "failed" : "unknown";
    const char *arrival = module_arrival(arm, module->name);
    return arrival ? arrival : "failed";
}

static double function_ns(const ProfilePart *group, const char *name)
{
    const ProfileFunction *function = group ? named_list_find(group->functions, name) : nullptr;
    return function ? (double)function->mean_ns : 0;
}

const char *why_leading_function(const Why *why, const Part *group, double *ns)
{
    double direction = group->amount.value < 0 ? -1 : 1;
    gboolean grew = why->sides == 2 && direction > 0;
    const ProfilePart *larger = grew ? group->entry[1] : group->entry[0];
    *ns = 0;
    if (!larger || !larger->functions)
        return nullptr;
    const char *leader = nullptr;
    FOR_EACH (const ProfileFunction, function, larger->functions->items) {
        double base = function_ns(group->entry[0], function->name);
        double other = function_ns(group->entry[1], function->name);
        double amount = why->function_scale * (why->sides == 2 ? other - base : base);
        if (amount * direction > *ns * direction) {
            *ns = amount;
            leader = function->name;
        }
    }
    return leader;
}
