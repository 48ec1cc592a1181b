// The blocked style, which has two schedules: panels.c and multicast.c.
#include "kernels/matmul/panels.h"
#include "models/include/driver.h"

static bool multicasts(ts_plan *plan) {
    return ts_integer(plan, "mapping.schedule");
}

Steps matmul_blocked_steps(ts_plan *plan) {
    if (multicasts(plan))
        return matmul_multicast_steps(plan);
    Matmul p = matmul_of(plan);
    int64_t chunk = matmul_round_up(ts_integer(plan, "mapping.chunk"), ts_block_of(p.type));
    return (Steps){p.k, .most_terms = chunk};
}

static void plan_panels(ts_plan *plan) {
    static const char *const unused_when_fused[] = {"block", "group", "teams", "buffers", NULL};
    Matmul p = matmul_of(plan);
    PanelCuts cuts = matmul_best_cuts(plan, &p);
    ts_choose(plan, "mapping.teams", cuts.teams);
    ts_choose(plan, "mapping.group", cuts.group);
    ts_choose(plan, "mapping.block", cuts.block);
    ts_choose(plan, "mapping.chunk", cuts.chunk);
    matmul_plan_panels(plan, &cuts);
    matmul_offer_fusion(plan, cuts.chunk, unused_when_fused);
}

void matmul_plan_blocked(ts_plan *plan) {
    static const char *const panel_keys[] = {"mapping.block", "mapping.chunk", "mapping.group",
                                             "mapping.teams"};
    static const char *const multicast_keys[] = {
        "mapping.rows",    "mapping.columns", "mapping.block_m", "mapping.block_n",
        "mapping.block_k", "mapping.sub_m",   "mapping.sub_n",
    };
    if (multicasts(plan)) {
        ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the panels schedule");
        matmul_plan_multicast(plan);
        ts_decline_fusion(plan, "its multicast schedule has no strips (use schedule: panels)");
    } else {
        ts_note_unused(plan, multicast_keys, TS_COUNT(multicast_keys), "the multicast schedule");
        plan_panels(plan);
    }
}
