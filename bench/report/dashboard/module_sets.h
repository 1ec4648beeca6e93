/* The modules that arms loaded. A history repeats a few sets many times, so each is kept once. */
#pragma once

#include "../../json.h"
#include "../../result/result.h"

typedef struct ModuleSets ModuleSets;
typedef GBytes ModuleSet;

ModuleSets *module_sets_new();
void module_sets_free(ModuleSets *sets);

/* The arm's set, which `sets` owns; nullptr if its modules were not recorded. */
ModuleSet *module_sets_add(ModuleSets *sets, const Arm *arm);

/* What `set` has and `other` lacks, by the imports that bring it, largest first; or nullptr if
 * there is nothing. Decref it.
 *   {"count", "statements": [{"name", "importer", "modules"}], "left_out": how many more there are}
 */
json_t *module_set_difference(ModuleSet *set, ModuleSet *other);
