#include "tally.h"

static void count_free(gpointer count)
{
    g_free(((Count *)count)->name);
    g_free(count);
}

Tally *tally_new()
{
    return named_list_new(count_free);
}

void tally_add(Tally *tally, const char *name, double value, gconstpointer item)
{
    if (!name)
        return;
    Count *count = named_list_find(tally, name);
    if (!count)
        count = named_list_add(tally, g_memdup2(&(Count){.name = g_strdup(name)}, sizeof(Count)));
    count->sum += value;
    if (item)
        count->item = item;
}

double tally_sum(const Tally *tally, const char *name)
{
    const Count *count = named_list_find(tally, name);
    return count ? count->sum : 0;
}

const Count *tally_largest(const Tally *tally)
{
    const Count *largest = nullptr;
    FOR_EACH (const Count, count, tally->items)
        if (!largest || count->sum > largest->sum)
            largest = count;
    return largest;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double left = (*(Count *const *)a)->sum, right = (*(Count *const *)b)->sum;
    return (left < right) - (left > right);
}

GPtrArray *tally_ranked(const Tally *tally)
{
    GPtrArray *ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, tally->items, nullptr, nullptr);
    g_ptr_array_sort(ranked, largest_first);
    return ranked;
}
