#include "study/experiment/sections.h"

#include "study/experiment/stage/figure.h"

static double hertz_of(const Run *run) {
    return run->machine->clock_mhz * 1e6;
}

static Cycle latency_of(const Run *run, int64_t frame) {
    Interval time = schedule_frame(run->schedule, frame);
    return time.end - time.start;
}

static Cycle worst_latency(const Run *run) {
    Cycle worst = 0;
    for (int64_t frame = 0; frame < run->pipeline->frames; frame++)
        worst = MAX(worst, latency_of(run, frame));
    return worst;
}

json_t *section_of_deadline(const Run *run) {
    if (run->deadline_seconds == 0)
        return json_pack("{sn sn sn sn sn}", "met", "seconds", "cycles", "slack_seconds",
                         "slack_cycles");
    // A product that is whole on paper may come out a hair below.
    Cycle allowed = (Cycle)(run->deadline_seconds * hertz_of(run) * (1 + 1e-15));
    Cycle slack = allowed - worst_latency(run);
    return json_pack("{sb sf sI sf sI}", "met", slack >= 0, "seconds", run->deadline_seconds,
                     "cycles", (json_int_t)allowed, "slack_seconds", (double)slack / hertz_of(run),
                     "slack_cycles", (json_int_t)slack);
}

json_t *section_of_frames(const Run *run) {
    int64_t count = run->pipeline->frames;
    Cycle latency = worst_latency(run);
    Cycle rest = run->engine->end - schedule_frame(run->schedule, 0).end;
    double period = count > 1 ? (double)rest / (double)(count - 1) : NAN;
    return json_pack("{sI sI sf sI so so}", "count", (json_int_t)count, "latency_cycles",
                     (json_int_t)latency, "latency_seconds", (double)latency / hertz_of(run),
                     "first_latency_cycles", (json_int_t)latency_of(run, 0), "period_cycles",
                     figure_real(period), "per_second", figure_real(hertz_of(run) / period));
}

static json_t *stage_entry(const Stage *stage, const Cycle critical[CAUSE_COUNT]) {
    const Tally *tally = &stage->tally;
    const ts_plan *plan = stage->plan;
    const PeSpec *pe = &plan->machine->pe;
    int64_t useful = plan->useful_operations < 0 ? -1 : plan->useful_operations * tally->frames;
    double peak = (double)(plan->tasks->len * pe->lanes * (pe->fma ? 2 : 1));
    double efficiency = useful < 0 ? NAN : (double)useful / (peak * (double)tally->busy_cycles);
    json_t *entry = json_pack(
        "{ss ss so so si si sI sI sI so}", "name", stage->name, "kernel", plan->kernel->name,
        "verified", figure_verified(tally), "max_error", figure_max_error(tally), "first_cluster",
        stage->first_cluster, "clusters", stage_clusters(stage), "start_cycle",
        (json_int_t)tally->first_start, "end_cycle", (json_int_t)tally->last_end, "cycles",
        (json_int_t)tally->busy_cycles, "efficiency", figure_real(efficiency));
    json_object_update_new(
        entry, json_pack("{s{so sI} s{sI sI sI} so sO}", "ops", "useful", figure_count(useful),
                         "executed", (json_int_t)tally->executed, "bytes", "ddr_read",
                         (json_int_t)tally->traffic.ddr_read_bytes, "ddr_written",
                         (json_int_t)tally->traffic.ddr_written_bytes, "between_clusters",
                         (json_int_t)tally->traffic.remote_bytes, "critical",
                         figure_causes(critical), "metrics", plan->metrics));
    return entry;
}

json_t *section_of_stages(const Run *run) {
    Chain chain;
    schedule_last_chain(run->schedule, chain);
    json_t *stages = json_array();
    for (guint i = 0; i < run->stages->len; i++)
        json_array_append_new(stages, stage_entry(run_stage_at(run, i), chain[i]));
    return stages;
}

json_t *section_of_handovers(const Run *run) {
    json_t *handovers = json_array();
    for (guint i = 0; i < run->pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(run->pipeline, i);
        bool is_near = handover->is_in_scratchpad;
        const char *memory = is_near ? "scratchpad" : run->machine->ddr.channels ? "ddr" : "tiles";
        json_array_append_new(
            handovers, json_pack("{ss sI ss so so}", "name", handover->name, "bytes",
                                 (json_int_t)handover->bytes, "memory", memory, "first_cluster",
                                 figure_count(is_near ? handover->home.first : -1), "clusters",
                                 figure_count(is_near ? handover->home.count : -1)));
    }
    return handovers;
}
