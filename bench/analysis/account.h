/* Sums one profile's modules and sites into the things that can be named as causes. An Account
 * points into its profile. */
#pragma once

#include "../result/profile.h"

typedef enum {
    PART_IMPORT,
    PART_ACTIVITY,
    PART_LINE,
    PART_DISTRIBUTION,
    PART_PHASE,
    PART_MODULE,
    PART_FUNCTION,
    PART_KINDS,
} PartKind;

extern const char *const part_kind_names[PART_KINDS];

/* The names of shares that are sums of what is left. */
#define PYTHON_ITSELF "Python's own start and exit"
#define REST_OF_EXIT "freeing the interpreter"
#define OWN_MODULES "the program's own modules"

typedef struct {
    char *key; /* matches it with the other side's */
    PartKind kind;
    char *name;
    GArray *ns;
    const ProfilePart *module; /* of a module; of an import, one that it asked for; or nullptr */
    GPtrArray *modules;        /* ProfilePart: those whose whole time is in it */
    GPtrArray *sites;          /* ProfileSite: likewise */
} Share;

typedef struct {
    const Profile *profile;
    const Profile *other;   /* nullptr for one command */
    NamedList *shares;      /* Share, of the first four kinds. Those of different kinds overlap. */
    NamedList *answer;      /* Share, of any kind, which do not overlap; see account_answer */
    NamedList *exit;        /* Share, of the activities that make up finalization */
    GArray *outside_ns;     /* what the modules' own times leave */
    GHashTable *statements; /* by module, the module of the import that it came with */
    GHashTable *line_keys;  /* by line_id, where that of the other side stands for it */
} Account;

/* Against another profile, an import is only what one side loads and the other does not; so it
 * costs nothing that a module has found another importer. `is_second` is true of one of the two. */
Account *account_new(const Profile *profile, const Profile *other, gboolean is_second);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* Gives each moment to the one share that says best what to change. `matters` is a set of the keys
 * of the lines and distributions that are to stand for their time. */
void account_answer(Account *account, GHashTable *matters);

/* The distribution of the line that asked for the module, or nullptr. */
const char *account_importing_distribution(const Account *account, const ProfilePart *module);
