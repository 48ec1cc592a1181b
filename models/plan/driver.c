// The planning half of driver.h.
#include "models/include/driver.h"

#include "models/parts/dram_banks.h"
#include "models/plan/arguments.h"

const char *ts_input_path(ts_plan *plan, const char *name) {
    return arguments_find(plan, name)->path;
}

void ts_refuse_with(ts_plan *plan, GError *error) {
    plan->refusal = error;
    plan_escape(plan);
}

void ts_problem_note(ts_plan *plan, const char *key, const char *text) {
    plan_note(plan, settings_mark(plan->problem, key), "%s", text);
}

void ts_metric_flag(ts_plan *plan, const char *name, bool value) {
    plan_set_metric(plan, (Metric){name, value, .is_flag = true});
}

int64_t ts_ddr_run_words(ts_plan *plan, int64_t stride_words) {
    const DdrSpec *ddr = &plan->machine->ddr;
    if (!ddr->dram.settings || !ddr->channels)
        return 0;
    return dram_least_run_bytes(ddr, (double)stride_words * WORD_BYTES) / WORD_BYTES;
}

ts_grid ts_grid_of(ts_plan *plan) {
    const NocSpec *noc = &plan->machine->noc;
    if (noc->switching != SWITCHING_PACKET)
        ts_refuse(plan, NULL,
                  "kernel %s needs a packet network, which machine %s lacks (coolidge and wormhole "
                  "have one)",
                  plan->kernel->name, plan->machine->name);
    return (ts_grid){(int)noc->columns, (int)noc->rows, noc->networks};
}

bool ts_node_has_memory(ts_plan *plan, int node) {
    return node < plan->machine->clusters || ddr_channel_at(plan->machine, node) >= 0;
}

ts_ddr ts_ddr_of(ts_plan *plan) {
    const DdrSpec *ddr = &plan->machine->ddr;
    if (!ddr->channels)
        ts_refuse(plan, NULL,
                  "kernel %s needs DDR, which machine %s lacks (set machine.ddr.channels)",
                  plan->kernel->name, plan->machine->name);
    return (ts_ddr){ddr->bytes, ddr->burst_bytes};
}

bool ts_node_takes_multicasts(ts_plan *plan, int node) {
    return node < plan->machine->clusters && ddr_channel_at(plan->machine, node) < 0;
}
