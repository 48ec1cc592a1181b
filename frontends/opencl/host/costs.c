// What each basic block takes, by the PE's one model, and which lines those cycles belong to.
#include "frontends/opencl/host/invocation.h"
#include "models/pe/access.h"

static const BlockRow *row_at(const GArray *block, guint index) {
    return &g_array_index(block, BlockRow, index);
}

static Cycle latency_of(const Machine *machine, LoadWait wait) {
    if (wait == WAITS_FOR_NOTHING)
        return 0;
    return access_usual_latency(machine, wait == WAITS_FOR_CACHE ? MEMORY_DDR : MEMORY_SCRATCHPAD);
}

static Instruction *instructions_of(const PeSpec *pe, const GArray *block) {
    Instruction *body = g_new(Instruction, block->len);
    for (guint i = 0; i < block->len; i++) {
        const BlockRow *row = row_at(block, i);
        body[i] = (Instruction){row->kind,
                                {row->operands[0], row->operands[1], row->operands[2]},
                                timing_instruction_count(pe, row->kind, row->elements, row->bits)};
    }
    return body;
}

// Adds what `runs` of a block take to its lines or, with a stride of 0, to one. Returns the
// operations.
static int64_t add_block(const Machine *machine, const GArray *block, int64_t runs,
                         Cycle (*lines)[CAUSE_COUNT], int64_t stride) {
    const PeSpec *pe = &machine->pe;
    g_autofree Instruction *body = instructions_of(pe, block);
    // A block's results are ready before the next block starts.
    Demand demand = {.chain = timing_longest_chain(pe, body, (int)block->len)};
    for (guint i = 0; i < block->len; i++)
        demand_add(&demand, pe, body[i].kind, body[i].count);
    Pace pace = timing_pace(pe, demand);

    // The first accesses are those that arithmetic hides, and the first slow results are waited
    // for.
    Cycle hidden = demand.busy[UNIT_LOAD_STORE] - pace.memory;
    Cycle waits = pace.arithmetic - demand.busy[UNIT_ARITHMETIC];
    int64_t operations = 0;
    for (guint i = 0; i < block->len; i++) {
        const BlockRow *row = row_at(block, i);
        const InstructionCost *cost = &pe->costs[row->kind];
        Cycle *line = lines[row->line * stride], issue = body[i].count * cost->issue_cycles;
        if (cost->unit == UNIT_LOAD_STORE) {
            line[CAUSE_MEMORY] += runs * (MAX(issue - hidden, 0) + latency_of(machine, row->wait));
            hidden = MAX(hidden - issue, 0);
            continue;
        }
        Cycle wait = MIN(waits, cost->latency_cycles - cost->issue_cycles);
        waits -= wait;
        line[cost->is_overhead ? CAUSE_OVERHEAD : CAUSE_COMPUTE] += runs * (issue + wait);
        operations += runs * row->elements * cost->operations;
    }
    return operations;
}

void costs_settle(Invocation *invocation) {
    const Machine *machine = invocation->plan->machine;
    const GPtrArray *blocks = invocation->summary->blocks;
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->blocks = ts_host_memory(invocation->plan, blocks->len, sizeof(Block));
    for (guint i = 0; i < blocks->len; i++) {
        Cycle sum[CAUSE_COUNT] = {0};
        int64_t operations = add_block(machine, blocks->pdata[i], 1, &sum, 0);
        dispatch->blocks[i] =
            (Block){.cycles = sum[CAUSE_COMPUTE] + sum[CAUSE_OVERHEAD] + sum[CAUSE_MEMORY],
                    .compute = sum[CAUSE_COMPUTE],
                    .memory = sum[CAUSE_MEMORY],
                    .operations = operations};
    }
    Cycle *assumed = dispatch->assumed_latency;
    assumed[SPACE_PRIVATE] = assumed[SPACE_LOCAL] = latency_of(machine, WAITS_FOR_SCRATCHPAD);
    assumed[SPACE_GLOBAL] = assumed[SPACE_CONSTANT] = latency_of(machine, WAITS_FOR_CACHE);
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
