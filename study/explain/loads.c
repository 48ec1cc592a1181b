#include "study/explain/loads.h"

double loads_share_of_cause(const RuntimeResults *chip, Cause cause) {
    double cycles = 0;
    for (guint i = 0; i < chip->pes->len; i++)
        cycles += (double)g_array_index(chip->pes, PeResults, i).cycles[cause];
    return cycles / ((double)chip->cycles * chip->pes->len);
}

GPtrArray *loads_busiest_resources(const RuntimeResults *chip) {
    GPtrArray *list = g_ptr_array_new();
    // They are sorted by kind.
    for (guint i = 0; i < chip->resources->len; i++) {
        ResourceResults *next = &g_array_index(chip->resources, ResourceResults, i);
        const ResourceResults *busiest = list->len ? list->pdata[list->len - 1] : NULL;
        if (!busiest || !g_str_equal(next->kind, busiest->kind))
            g_ptr_array_add(list, next);
        else if (next->utilization > busiest->utilization)
            list->pdata[list->len - 1] = next;
    }
    return list;
}
