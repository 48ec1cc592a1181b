#include "frontends/opencl/compiler/summary_format.h"
#include "frontends/opencl/host/invocation.h"
#include "sim/arithmetic.h"

// Assumed: a polynomial and a range reduction, in software.
enum { LIBRARY_CYCLES = 40 };

typedef struct {
    Cause cause;
    Cycle cycles;
    int64_t operations;
} Cost;

static Cost cost_of(const Machine *machine, const json_t *row) {
    const PeSpec *pe = &machine->pe;
    int64_t elements = summary_item(row, 2), bits = elements * summary_item(row, 3);
    Cycle slots = divide_up(bits, 32 * pe->lanes), integer_slots = MIN(slots, elements);
    switch ((Operation)summary_item(row, 1)) {
    case OPERATION_REAL:
        return (Cost){CAUSE_COMPUTE, slots, elements};
    case OPERATION_FUSED:
        return (Cost){CAUSE_COMPUTE, slots * (pe->fma ? 1 : 2), 2 * elements};
    case OPERATION_DIVIDE:
        return (Cost){CAUSE_COMPUTE, elements * pe->divide_cycles, elements};
    case OPERATION_ROOT:
        return (Cost){CAUSE_COMPUTE, elements * pe->root_cycles, elements};
    case OPERATION_LIBRARY:
        return (Cost){CAUSE_COMPUTE, elements * LIBRARY_CYCLES, elements};
    case OPERATION_DATA:
        return (Cost){CAUSE_COMPUTE, integer_slots, 0};
    case OPERATION_INDEX:
        return (Cost){CAUSE_OVERHEAD, integer_slots, 0};
    case OPERATION_INTEGER_DIVIDE:
        return (Cost){CAUSE_OVERHEAD, elements * pe->divide_cycles, 0};
    case OPERATION_ACCESS:
        return (Cost){CAUSE_MEMORY, divide_up(bits, 8 * pe->access_bytes), 0};
    case OPERATION_SCRATCHPAD_LATENCY:
        return (Cost){CAUSE_MEMORY, machine->scratchpad.latency_cycles - 1, 0};
    case OPERATION_CACHE_LATENCY:
        break;
    }
    return (Cost){CAUSE_MEMORY, machine->cache.hit_cycles - 1, 0};
}

// Adds what `runs` of a block take to its lines or, with a stride of 0, to one. Returns the
// operations.
static int64_t add_block(const Machine *machine, const json_t *block, int64_t runs,
                         Cycle (*lines)[CAUSE_COUNT], int64_t stride) {
    Cycle beside = 0; // the issue slots that accesses can share
    int64_t operations = 0;
    size_t i;
    json_t *row;
    json_array_foreach(block, i, row) {
        Cost cost = cost_of(machine, row);
        beside += machine->pe.parallel_access && cost.cause != CAUSE_MEMORY ? cost.cycles : 0;
    }
    json_array_foreach(block, i, row) {
        Cost cost = cost_of(machine, row);
        Cycle hidden = summary_item(row, 1) == OPERATION_ACCESS ? MIN(cost.cycles, beside) : 0;
        beside -= hidden;
        lines[summary_item(row, 0) * stride][cost.cause] += (cost.cycles - hidden) * runs;
        operations += cost.operations * runs;
    }
    return operations;
}

void costs_settle(Invocation *invocation) {
    const Machine *machine = invocation->plan->machine;
    const json_t *blocks = json_object_get(invocation->program->summary, "blocks");
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->blocks =
        ts_host_memory(invocation->plan, (int64_t)json_array_size(blocks), sizeof(Block));
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        Cycle sum[1][CAUSE_COUNT] = {0};
        int64_t operations = add_block(machine, json_array_get(blocks, i), 1, sum, 0);
        dispatch->blocks[i] =
            (Block){sum[0][CAUSE_COMPUTE] + sum[0][CAUSE_OVERHEAD] + sum[0][CAUSE_MEMORY],
                    sum[0][CAUSE_COMPUTE], sum[0][CAUSE_MEMORY], operations, 0};
    }
    dispatch->assumed_latency[SPACE_PRIVATE] = dispatch->assumed_latency[SPACE_LOCAL] =
        machine->scratchpad.latency_cycles - 1;
    dispatch->assumed_latency[SPACE_GLOBAL] = dispatch->assumed_latency[SPACE_CONSTANT] =
        machine->cache.hit_cycles - 1;
    dispatch->line_bytes = machine->cache.line_bytes;
    dispatch->access_bytes = machine->pe.access_bytes;
}

int64_t costs_by_line(const Invocation *invocation, Cycle (*lines)[CAUSE_COUNT]) {
    const Dispatch *dispatch = &invocation->dispatch;
    const json_t *blocks = json_object_get(invocation->program->summary, "blocks");
    int64_t operations = 0;
    for (size_t i = 0; i < json_array_size(blocks); i++)
        operations += add_block(invocation->plan->machine, json_array_get(blocks, i),
                                dispatch->blocks[i].runs, lines, 1);
    lines[0][CAUSE_OVERHEAD] += dispatch->item_regions;
    for (const Site *site = dispatch->sites; site < dispatch->sites + dispatch->site_count;
         site++) {
        Cycle *line = lines[site->line_index];
        line[CAUSE_MEMORY] += site->stalls.latency;
        line[CAUSE_BANK_CONFLICT] += site->stalls.bank_conflict;
        line[CAUSE_DDR] += site->stalls.ddr;
        line[CAUSE_DMA] += site->stalls.dma;
        line[CAUSE_BARRIER] += site->stalls.barrier;
    }
    return operations;
}
