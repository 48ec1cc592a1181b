#include "study/experiment/pipeline/listing.h"

#include "kernels/common/list_ones.h"
#include "models/plan/build.h"
#include "models/plan/placement.h"

#include <string.h>

static void plan_listers(ts_plan *plan) {
    list_ones_plan(plan, plan->state);
}

static const ts_kernel listing_kernel = {"listing", .stream = plan_listers,
                                         .blocked = plan_listers};

static ts_buffer *bound_to(ts_plan *plan, const ts_buffer *buffer) {
    ts_buffer *own = buffer_new(buffer->name, buffer->type, buffer_elements(buffer), NULL);
    g_ptr_array_add(plan->buffers, own);
    runtime_bind(own, buffer);
    return own;
}

ts_plan *listing_plan_new(const Stage *stage, const Argument *list, int64_t reserved_bytes,
                          GError **error) {
    g_autoptr(ts_plan) plan =
        plan_new(&listing_kernel, list->mark, stage->plan->machine, NULL, NULL, 0, error);
    if (!plan)
        return NULL;
    plan->first_cluster = stage->first_cluster;
    plan->reserved_bytes = reserved_bytes;
    setting_choose(settings_find(plan->mapping, "clusters"), stage_clusters(stage));

    const Argument *cells = arguments_find(stage->plan, list->spec->list_of);
    OnesList *ones = plan->state = g_new(OnesList, 1);
    plan->free_state = g_free;
    *ones = (OnesList){bound_to(plan, cells->buffer), .shape.rank = cells->shape.rank,
                       .list = bound_to(plan, list->buffer)};
    memcpy(ones->shape.sizes, cells->shape.sizes, sizeof ones->shape.sizes);
    return plan_build(plan, error) && plan_place(plan, error) ? g_steal_pointer(&plan) : NULL;
}

void listing_conclude(const Stage *stage, Argument *list, const ts_plan *plan) {
    list->shape.sizes[0] = ((const OnesList *)plan->state)->rows;
    g_autofree char *metric = g_strconcat(list->spec->name, "_rows", NULL);
    ts_metric(stage->plan, g_intern_string(metric), (double)list->shape.sizes[0]);
}
