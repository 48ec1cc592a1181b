// The machine's speeds, for kernels that choose a mapping by an estimate of its time.
#include "models/include/driver.h"
#include "models/pe/arithmetic.h"
#include "models/plan/graph.h"

static double slow_cycles(const ts_plan *plan, InstructionKind kind) {
    kind = plan->is_relaxed ? instruction_relaxed(kind) : kind;
    return (double)machine_for_estimates(plan->machine)->pe.costs[kind].latency_cycles;
}

ts_rates ts_rates_of(ts_plan *plan) {
    const Machine *machine = machine_for_estimates(plan->machine);
    const PeSpec *pe = &machine->pe;
    ts_task task = {.machine = machine};
    graph_set_arithmetic(&task, plan);
    int64_t matrix_rate = arithmetic_matrix_rate(&task, task.type);
    int64_t ddr_cycles = machine->ddr.latency_cycles + machine->ddr.queue_cycles;
    return (ts_rates){
        .vector_products = arithmetic_peak(&task) / 2,
        .matrix_products = (double)matrix_rate / (double)pe->matrix.passes,
        .matrix_depth = matrix_rate ? matrix_unit_depth(&pe->matrix, task.type) : 1,
        .access_bytes = (double)pe->access_bytes,
        .loop_cycles = (double)machine->scratchpad.latency_cycles,
        .chain_cycles = (double)pe->costs[INSTRUCTION_MULTIPLY_ADD].latency_cycles,
        .divide_cycles = slow_cycles(plan, INSTRUCTION_DIVIDE),
        .root_cycles = slow_cycles(plan, INSTRUCTION_ROOT),
        .barrier_cycles = (double)machine->barrier_cycles,
        .ddr_bytes = (double)machine->ddr.channels * machine->ddr.bytes_per_cycle,
        .link_bytes = (double)machine->noc.link_bytes,
        .port_bytes = machine->noc.edge_ports ? machine->ddr.bytes_per_cycle : 0,
        .burst_bytes = (double)machine->ddr.burst_bytes,
        .transfer_cycles = (double)(machine->dma.setup_cycles + ddr_cycles),
        .setup_cycles = (double)machine->dma.setup_cycles / (double)MAX(machine->dma.threads, 1),
    };
}
