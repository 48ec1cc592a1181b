#include "models/include/costs.h"

#include "models/plan/plan.h"

static double slow_cycles(const ts_plan *plan, InstructionKind kind) {
    kind = plan->is_relaxed ? instruction_relaxed(kind) : kind;
    return (double)plan->machine->pe.costs[kind].latency_cycles;
}

ts_costs ts_costs_of(ts_plan *plan) {
    const Machine *machine = plan->machine;
    const DdrSpec *ddr = &machine->ddr;
    const InstructionCost *multiply_add = &machine->pe.costs[INSTRUCTION_MULTIPLY_ADD];
    return (ts_costs){
        .multiply_add = (double)multiply_add->issue_cycles / (double)machine->pe.lanes,
        .chained = (double)multiply_add->latency_cycles,
        .divide = slow_cycles(plan, INSTRUCTION_DIVIDE),
        .root = slow_cycles(plan, INSTRUCTION_ROOT),
        .latency = (double)machine->scratchpad.latency_cycles,
        .barrier = (double)machine->barrier_cycles,
        .transfer = (double)(machine->dma.setup_cycles + ddr->latency_cycles),
        .ddr_word = ddr->channels ? WORD_BYTES / ((double)ddr->channels * ddr->bytes_per_cycle) : 0,
        .link_word = WORD_BYTES / (double)machine->noc.link_bytes,
        .access_words = MAX(machine->pe.access_bytes / WORD_BYTES, 1),
        .burst_words = MAX(ddr->burst_bytes / WORD_BYTES, 1),
    };
}
