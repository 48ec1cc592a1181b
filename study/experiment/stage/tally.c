#include "study/experiment/stage/tally.h"

#include <math.h>

void tally_add_frame(Tally *tally, const ts_plan *plan, Cycle start, Cycle end) {
    if (!tally->frames++)
        tally->first_start = start;
    tally->last_end = end;
    tally->busy_cycles += end - start;
    for (guint i = 0; i < plan->tasks->len; i++) {
        const ts_task *task = plan->tasks->pdata[i];
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            tally->spent[cause] += task->core.spent[cause];
        tally->executed += task->operations;
        tally->copies += task->copies_started;
        tally->traffic.copied_bytes += task->traffic.copied_bytes;
        tally->traffic.ddr_read_bytes += task->traffic.ddr_read_bytes;
        tally->traffic.ddr_written_bytes += task->traffic.ddr_written_bytes;
        tally->traffic.remote_bytes += task->traffic.remote_bytes;
    }
}

void tally_add_verdict(Tally *tally, const Verdict *verdict) {
    tally->compared += verdict->compared;
    tally->wrong += verdict->wrong;
    double scale = verdict->largest_expected > 0 ? verdict->largest_expected : 1;
    tally->max_error = fmax(tally->max_error, verdict->largest_error / scale);
}

static Cycle on_chain(const ts_task *task, Cause cause) {
    return task->core.spent[cause] + task->inherited[cause];
}

// Without channels this is the task's end. With them, the tasks that wait for one another go at the
// pace of the one that waits least.
static Cycle own_time(const ts_task *task) {
    return task->core.now - on_chain(task, CAUSE_RECEIVE) - on_chain(task, CAUSE_SEND);
}

void tally_add_chain(Cycle chain[CAUSE_COUNT], const ts_plan *plan, Cycle cycles) {
    const ts_task *slowest = plan->tasks->pdata[0];
    for (guint i = 1; i < plan->tasks->len; i++)
        if (own_time(plan->tasks->pdata[i]) > own_time(slowest))
            slowest = plan->tasks->pdata[i];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        chain[cause] += on_chain(slowest, cause);
        cycles -= on_chain(slowest, cause);
    }
    // After it has ended, its last tokens are still on their way through the others.
    chain[CAUSE_SEND] += cycles;
}
