// Keeps what a kernel says of its strips, for the pipeline that may fuse it.
#include "models/include/driver.h"
#include "models/plan/plan.h"

void ts_offer_fusion_of_tasks(ts_plan *plan, ts_fusion fusion, int64_t tasks) {
    const ts_strip_loop *loop = &fusion.loop;
    if (!loop->compute || loop->height < 1 || loop->width < 1)
        ts_refuse(plan, NULL,
                  "an offer of fusion needs a height, a width and a function to compute");
    if (fusion.run_rows < 0 || fusion.run_rows % loop->height || fusion.run_columns < 0 ||
        fusion.run_columns % loop->width)
        ts_refuse(plan, NULL, "the runs of an offer of fusion must be whole cells");
    if (fusion.is_for_team && loop->output.room != TS_OWN_ROOM)
        ts_refuse(plan, NULL, "in an offer of fusion, a team's output needs a room of its own");
    ts_fusion *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = fusion;
    plan->offer.fusion = kept;
    plan->offer.tasks = tasks;
}

void ts_offer_fusion(ts_plan *plan, ts_fusion fusion) {
    ts_offer_fusion_of_tasks(plan, fusion, 0);
}

void ts_decline_fusion(ts_plan *plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *obstacle = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(plan->host_memory, obstacle);
    plan->offer.fusion = NULL;
    plan->offer.obstacle = obstacle;
}

void ts_record_team(ts_plan *plan, ts_team *team) {
    g_ptr_array_add(plan->teams, team);
}
