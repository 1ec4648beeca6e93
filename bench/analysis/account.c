#include "account.h"

#include "../../drivers/activity_names.h"
#include "../../drivers/phase_names.h"

const char *const part_kind_names[PART_KINDS] = {"import", "activity", "line",    "distribution",
                                                 "phase",  "module",   "function"};

static void share_free(gpointer data)
{
    Share *share = data;
    g_free(share->key);
    g_free(share->name);
    g_array_unref(share->ns);
    g_ptr_array_unref(share->modules);
    g_ptr_array_unref(share->sites);
    g_free(share);
}

static char *key_of(PartKind kind, const char *id)
{
    return g_strconcat(part_kind_names[kind], " ", id, nullptr);
}

static Share *share_in(NamedList *shares, PartKind kind, const char *id, const char *name)
{
    g_autofree char *key = key_of(kind, id);
    Share *share = named_list_find(shares, key);
    if (share)
        return share;
    share = g_new(Share, 1);
    *share = (Share){
        .key = g_steal_pointer(&key),
        .kind = kind,
        .name = g_strdup(name),
        .ns = times_new(),
        .modules = g_ptr_array_new(),
        .sites = g_ptr_array_new(),
    };
    return named_list_add(shares, share);
}

static Share *named_share(NamedList *shares, PartKind kind, const char *name)
{
    return share_in(shares, kind, name, name);
}

static void add_module(Share *share, const ProfilePart *module)
{
    times_add_all(share->ns, module->ns);
    g_ptr_array_add(share->modules, (gpointer)module);
}

static void add_site(Share *share, const ProfileSite *site)
{
    times_add_all(share->ns, site->ns);
    g_ptr_array_add(share->sites, (gpointer)site);
}

static const ProfilePart *parent_of(const Account *account, const ProfilePart *module)
{
    return module->parent ? named_list_find(account->profile->modules, module->parent) : nullptr;
}

/* Whether the module can be part of what an import brings in. */
static gboolean is_brought_in(const Account *account, const ProfilePart *module)
{
    if (!module || module_is_main(module->name))
        return FALSE;
    return account->other ? !named_list_find(account->other->modules, module->name)
                          : !module->is_own;
}

static gboolean begins_an_import(const Account *account, const ProfilePart *module)
{
    const ProfilePart *parent = parent_of(account, module);
    if (!module->where)
        return FALSE;
    if (account->other)
        return !is_brought_in(account, parent);
    return module->is_asked_by_own || (parent && parent->is_own);
}

/* An import begins before those that it contains, so a parent has its statement first. */
static void find_statements(Account *account)
{
    FOR_EACH (ProfilePart, module, account->profile->modules->items) {
        if (!is_brought_in(account, module))
            continue;
        gpointer statement = module;
        if (!begins_an_import(account, module))
            statement = g_hash_table_lookup(account->statements, parent_of(account, module));
        g_hash_table_insert(account->statements, module, statement);
    }
}

/* Free it. */
static char *requested_by(const ProfilePart *statement)
{
    return module_bare_name(statement->requested ? statement->requested : statement->name);
}

/* One line may ask for several packages, each of which is an import of its own. */
static Share *import_share(const Account *account, NamedList *shares, const ProfilePart *statement)
{
    g_autofree char *name = requested_by(statement);
    g_autofree char *package = profile_package(account->profile, name);
    const char *process = module_process(statement->name);
    g_autofree char *id = g_strjoin(" ", statement->where, package, process, nullptr);
    Share *share = share_in(shares, PART_IMPORT, id, name);
    if (!share->module)
        share->module = statement;
    return share;
}

/* Several lines may each bring in a part of one package, which then goes only with all of them. */
static Share *package_share(const Account *account, NamedList *shares, const ProfilePart *statement)
{
    g_autofree char *name = requested_by(statement);
    g_autofree char *package = profile_package(account->profile, name);
    g_autofree char *id = g_strjoin(" ", package, module_process(statement->name), nullptr);
    Share *share = share_in(shares, PART_IMPORT, id, name);
    if (!share->module)
        share->module = statement;
    if (!g_str_equal(share->module->where, statement->where)) {
        g_free(share->name);
        share->name = g_steal_pointer(&package);
    }
    return share;
}

const char *account_importing_distribution(const Account *account, const ProfilePart *module)
{
    const ProfilePart *parent = module->is_asked_by_own ? nullptr : parent_of(account, module);
    return parent ? parent->distribution : nullptr;
}

static gboolean has_changed_version(const Account *account, const char *distribution)
{
    if (!account->other || !distribution || g_str_equal(distribution, STANDARD_LIBRARY))
        return FALSE;
    const char *ours = texts_get(account->profile->versions, distribution);
    const char *theirs = texts_get(account->other->versions, distribution);
    return ours && theirs && !g_str_equal(ours, theirs);
}

/* What a new version imports and the old one did not is that distribution's doing. */
static const char *distribution_of(const Account *account, const ProfilePart *module)
{
    const ProfilePart *statement = g_hash_table_lookup(account->statements, module);
    const char *importer = statement ? account_importing_distribution(account, statement) : nullptr;
    return has_changed_version(account, importer) ? importer : module->distribution;
}

/* The file as the line's id names it, and the line's number. Free it. */
static char *position_of(const SiteKey *key)
{
    const char *hash = key->line_id ? strrchr(key->line_id, '#') : nullptr;
    const char *number = strrchr(key->line, ':');
    if (!hash || !number)
        return g_strdup(key->line);
    return g_strdup_printf("%.*s%s", (int)(hash - key->line_id), key->line_id, number);
}

static GHashTable *line_ids_by_position(const Profile *profile, GHashTable *ids)
{
    GHashTable *by_position = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    FOR_EACH (const ProfileSite, site, profile->sites->items) {
        if (!site->key.line)
            continue;
        g_hash_table_insert(by_position, position_of(&site->key), (char *)site->key.line_id);
        g_hash_table_add(ids, (char *)site->key.line_id);
    }
    return by_position;
}

/* A line that was edited where it stands is one line, and not one that came and one that went. */
static void match_edited_lines(Account *account)
{
    g_autoptr(GHashTable) our_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) their_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ours = line_ids_by_position(account->profile, our_ids);
    g_autoptr(GHashTable) theirs = line_ids_by_position(account->other, their_ids);
    GHashTableIter each;
    g_hash_table_iter_init(&each, ours);
    for (gpointer position, id; g_hash_table_iter_next(&each, &position, &id);) {
        char *their_id = g_hash_table_lookup(theirs, position);
        if (their_id && !g_hash_table_contains(their_ids, id) &&
            !g_hash_table_contains(our_ids, their_id))
            g_hash_table_insert(account->line_keys, id, their_id);
    }
}

static const char *line_id_of(const Account *account, const ProfileSite *site)
{
    const char *theirs = g_hash_table_lookup(account->line_keys, site->key.line_id);
    return theirs ? theirs : site->key.line_id;
}

static Share *line_share(const Account *account, NamedList *shares, const ProfileSite *site)
{
    return share_in(shares, PART_LINE, line_id_of(account, site), site->key.line);
}

static void sum_modules(Account *account)
{
    times_add_all(account->outside_ns, account->profile->outside_modules_ns);
    FOR_EACH (const ProfilePart, module, account->profile->modules->items) {
        const ProfilePart *garbage = named_list_find(module->steps, STEP_OF_GARBAGE);
        if (garbage)
            times_add_all(account->outside_ns, garbage->ns);
        const ProfilePart *statement = g_hash_table_lookup(account->statements, module);
        if (statement)
            add_module(import_share(account, account->shares, statement), module);
        const char *distribution = distribution_of(account, module);
        if (distribution)
            add_module(named_share(account->shares, PART_DISTRIBUTION, distribution), module);
    }
}

static void sum_sites(Account *account)
{
    FOR_EACH (const ProfileSite, site, account->profile->sites->items) {
        const char *activity = site->key.activity;
        if (activity)
            add_site(named_share(account->shares, PART_ACTIVITY, activity), site);
        if (site->key.line)
            add_site(line_share(account, account->shares, site), site);
        if (g_strcmp0(site->key.phase, phase_name(PHASE_FINALIZE)) == 0)
            add_site(named_share(account->exit, PART_ACTIVITY, activity ? activity : REST_OF_EXIT),
                     site);
    }
}

Account *account_new(const Profile *profile, const Profile *other, gboolean is_second)
{
    Account *account = g_new(Account, 1);
    *account = (Account){
        .profile = profile,
        .other = other,
        .shares = named_list_new(share_free),
        .answer = named_list_new(share_free),
        .exit = named_list_new(share_free),
        .outside_ns = times_new(),
        .statements = g_hash_table_new(nullptr, nullptr),
        .line_keys = g_hash_table_new(g_str_hash, g_str_equal),
    };
    find_statements(account);
    if (other && is_second)
        match_edited_lines(account);
    sum_modules(account);
    sum_sites(account);
    return account;
}

void account_free(Account *account)
{
    named_list_free(account->shares);
    named_list_free(account->answer);
    named_list_free(account->exit);
    g_array_unref(account->outside_ns);
    g_hash_table_unref(account->statements);
    g_hash_table_unref(account->line_keys);
    g_free(account);
}

static gboolean is_among(GHashTable *matters, PartKind kind, const char *id)
{
    g_autofree char *key = key_of(kind, id);
    return g_hash_table_contains(matters, key);
}

/* The share that takes all of the module's time, or nullptr if its sites may have shares of their
 * own.
 */
static Share *whole_share(Account *account, const ProfilePart *module, GHashTable *matters)
{
    const char *distribution = distribution_of(account, module);
    if (!module->is_own && has_changed_version(account, distribution) &&
        is_among(matters, PART_DISTRIBUTION, distribution))
        return named_share(account->answer, PART_DISTRIBUTION, distribution);
    const ProfilePart *statement = g_hash_table_lookup(account->statements, module);
    if (statement && account->other)
        return import_share(account, account->answer, statement);
    if (statement)
        return package_share(account, account->answer, statement);
    gboolean is_pythons = !module->is_own && g_strcmp0(distribution, STANDARD_LIBRARY) == 0;
    if (!account->other && is_pythons)
        return named_share(account->answer, PART_PHASE, PYTHON_ITSELF);
    return nullptr;
}

static Share *share_of_rest(Account *account, const ProfilePart *module)
{
    if (!account->other && module->is_own && !module_is_main(module->name))
        return named_share(account->answer, PART_MODULE, OWN_MODULES);
    Share *share = named_share(account->answer, PART_MODULE, module->name);
    share->module = module;
    return share;
}

static Share *share_outside_modules(Account *account, const SiteKey *key)
{
    Activity activity = activity_by_name(key->activity);
    Phase phase = phase_by_name(key->phase);
    /* Those at exit are long and noisy, and would hide a change in the others. */
    if (activity == ACTIVITY_GARBAGE && account->other && phase == PHASE_FINALIZE)
        return share_in(account->answer, PART_ACTIVITY, "collections at exit", key->activity);
    gboolean waits_at_exit = activity >= ACTIVITY_WAITING && phase == PHASE_FINALIZE;
    if (activity == ACTIVITY_GARBAGE || activity == ACTIVITY_TEARDOWN || waits_at_exit)
        return named_share(account->answer, PART_ACTIVITY, key->activity);
    gboolean may_be_the_users = phase == PHASE_EXEC || phase == PHASE_EXIT || phase == PHASE_COUNT;
    return named_share(account->answer, PART_PHASE,
                       account->other || may_be_the_users ? key->phase : PYTHON_ITSELF);
}

static Share *share_within_module(Account *account, const ProfileSite *site, GHashTable *matters)
{
    if (site->key.activity)
        return named_share(account->answer, PART_ACTIVITY, site->key.activity);
    if (site->key.line && is_among(matters, PART_LINE, line_id_of(account, site)))
        return line_share(account, account->answer, site);
    return nullptr;
}

static void move_site(Share *from, Share *to, const ProfileSite *site)
{
    add_site(to, site);
    for (guint round = site->ns->len; round-- > 0;)
        times_add(from->ns, round, -MAX(times_at(site->ns, round), 0));
}

/* A profile without sites does not tell a phase's time from that of the modules within it. */
static void add_phases_without_modules(Account *account)
{
    FOR_EACH (const ProfilePart, part, account->profile->phases->items) {
        Phase phase = phase_by_name(part->name);
        if (phase == PHASE_EXEC || phase == PHASE_CORE || phase == PHASE_PATHS ||
            phase == PHASE_FINALIZE || phase == PHASE_EXIT)
            times_add_all(named_share(account->answer, PART_PHASE, part->name)->ns, part->ns);
    }
}

void account_answer(Account *account, GHashTable *matters)
{
    g_autoptr(GHashTable) rests = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const ProfilePart, module, account->profile->modules->items) {
        Share *share = whole_share(account, module, matters);
        if (!share) {
            share = share_of_rest(account, module);
            g_hash_table_insert(rests, module->name, share);
        }
        add_module(share, module);
    }
    FOR_EACH (const ProfileSite, site, account->profile->sites->items) {
        if (!site->key.module) {
            add_site(share_outside_modules(account, &site->key), site);
            continue;
        }
        Share *rest = g_hash_table_lookup(rests, site->key.module);
        Share *share = rest ? share_within_module(account, site, matters) : nullptr;
        if (share)
            move_site(rest, share, site);
    }
    if (!named_list_length(account->profile->sites))
        add_phases_without_modules(account);
}
