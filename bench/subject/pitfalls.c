#include "pitfalls.h"

void pitfalls_of_commands(const GPtrArray *subjects, Result *result)
{
}
