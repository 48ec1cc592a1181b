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

static Cost cost_of(const Machine *machine, const BlockRow *row) {
    const PeSpec *pe = &machine->pe;
    int64_t elements = row->elements, bits = elements * row->bits;
    Cycle slots = divide_up(bits, 32 * pe->lanes), integer_slots = MIN(slots, elements);
    switch (row->operation) {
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
static int64_t add_block(const Machine *machine, const GArray *block, int64_t runs,
                         Cycle (*lines)[CAUSE_COUNT], int64_t stride) {
    Cycle beside = 0; // the issue slots that accesses can share
    int64_t operations = 0;

    for (guint i = 0; i < block->len; i++) {
        const BlockRow *row = &g_array_index(block, BlockRow, i);
        Cost cost = cost_of(machine, row);
        beside += machine->pe.parallel_access && cost.cause != CAUSE_MEMORY ? cost.cycles : 0;
    }
    for (guint i = 0; i < block->len; i++) {
        const BlockRow *row = &g_array_index(block, BlockRow, i);
        Cost cost = cost_of(machine, row);
        Cycle hidden = row->operation == OPERATION_ACCESS ? MIN(cost.cycles, beside) : 0;
        beside -= hidden;
        lines[row->line * stride][cost.cause] += (cost.cycles - hidden) * runs;
        operations += cost.operations * runs;
    }
    return operations;
}

void costs_settle(Invocation *invocation) {
    const Machine *machine = invocation->plan->machine;
    const GPtrArray *blocks = invocation->summary->blocks;
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->blocks = ts_host_memory(invocation->plan, (int64_t)blocks->len, sizeof(Block));
    for (size_t i = 0; i < blocks->len; i++) {
        Cycle sum[1][CAUSE_COUNT] = {0};
        int64_t operations = add_block(machine, blocks->pdata[i], 1, sum, 0);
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
    const GPtrArray *blocks = invocation->summary->blocks;
    int64_t operations = 0;
    for (size_t i = 0; i < blocks->len; i++)
        operations += add_block(invocation->plan->machine, blocks->pdata[i],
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
