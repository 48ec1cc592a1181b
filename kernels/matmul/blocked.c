// The blocked style, which has two schedules: panels.c and multicast.c.
#include "kernels/common/given_keys.h"
#include "kernels/matmul/estimate.h"
#include "kernels/matmul/multicast.h"
#include "kernels/matmul/panels.h"

#include <inttypes.h>

enum { PANELS, MULTICAST };

static const char *const panel_keys[] = {"mapping.block", "mapping.chunk", "mapping.group",
                                         "mapping.teams"};
static const char *const multicast_keys[] = {
    "mapping.rows",    "mapping.columns", "mapping.block_m", "mapping.block_n",
    "mapping.block_k", "mapping.sub_m",   "mapping.sub_n",
};

Steps matmul_blocked_steps(ts_plan *plan) {
    if (ts_integer(plan, "mapping.schedule") == MULTICAST)
        return matmul_multicast_layout(plan).steps;
    Matmul p = matmul_of(plan);
    int64_t chunk = size_rounded_up(ts_integer(plan, "mapping.chunk"), ts_block_of(p.type));
    return (Steps){p.k, .most_terms = chunk};
}

// Multicasts read each factor only once, but take PEs from the arithmetic. A layout in tiles could
// not be fused, so it is only for a user who asks for it.
static int64_t default_schedule(ts_plan *plan, const Matmul *p) {
    if (p->batch > 1 || any_key_is_given(plan, panel_keys, TS_COUNT(panel_keys)))
        return PANELS;
    if (any_key_is_given(plan, multicast_keys, TS_COUNT(multicast_keys)))
        return MULTICAST;
    if (placement_is_given(plan))
        return PANELS;
    Layout layout = matmul_multicast_layout(plan);
    bool is_faster = estimate_is_clearly_less(layout.cycles, matmul_best_cuts(plan, p).cycles);
    return is_faster && !multicast_stores_tiles(&layout) ? MULTICAST : PANELS;
}

static void plan_panels(ts_plan *plan, const Matmul *p) {
    static const char *const unused_when_fused[] = {"block", "group", "teams", "buffers", NULL};
    ts_note_unused(plan, multicast_keys, TS_COUNT(multicast_keys), "the multicast schedule");
    PanelCuts cuts = matmul_best_cuts(plan, p);
    ts_choose(plan, "mapping.teams", cuts.teams);
    ts_choose(plan, "mapping.group", cuts.group);
    ts_choose(plan, "mapping.block", cuts.block);
    ts_choose(plan, "mapping.chunk", cuts.chunk);
    matmul_plan_panels(plan, &cuts);
    matmul_offer_fusion(plan, cuts.chunk, unused_when_fused);
}

static void plan_multicast(ts_plan *plan, const Matmul *p) {
    static const char *const unused_when_fused[] = {"rows",  "columns", "block_m", "block_n",
                                                    "sub_m", "sub_n",   "buffers", NULL};
    if (p->batch > 1)
        ts_refuse(plan, "mapping.schedule",
                  "the multicast schedule makes one product, but problem.batch is %" PRId64
                  " (use schedule: panels)",
                  p->batch);
    ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the panels schedule");
    Layout layout = matmul_multicast_layout(plan);
    matmul_plan_multicast(plan, &layout);
    if (multicast_stores_tiles(&layout))
        ts_decline_fusion(plan,
                          "its multicast schedule stores matrices in tiles (use schedule: panels)");
    else
        matmul_offer_fusion(plan, layout.steps.most_terms, unused_when_fused);
}

void matmul_plan_blocked(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    int64_t given = ts_given_or(plan, "mapping.schedule", -1);
    if (ts_choose(plan, "mapping.schedule", given < 0 ? default_schedule(plan, &p) : given) ==
        MULTICAST)
        plan_multicast(plan, &p);
    else
        plan_panels(plan, &p);
}
