// What each basic block takes, by the PE's one model, and which lines those cycles belong to.
#include "frontends/opencl/host/invocation.h"
#include "models/pe/access.h"
#include "models/pe/cached_scratchpad.h"
#include "models/pe/schedule.h"
#include "models/pe/spills.h"

// A block is timed with only its arithmetic, then with its accesses too, and then whole. What each
// step adds goes to that counter.
static const Cause counters[] = {CAUSE_COMPUTE, CAUSE_MEMORY, CAUSE_OVERHEAD};

static const BlockRow *row_at(const ProgramBlock *block, guint index) {
    return &g_array_index(block->rows, BlockRow, index);
}

static Cause counter_of(const BlockRow *row) {
    if (row->kind == INSTRUCTION_LOAD || row->kind == INSTRUCTION_STORE)
        return CAUSE_MEMORY;
    return row->flags & ROW_OVERHEAD ? CAUSE_OVERHEAD : CAUSE_COMPUTE;
}

// Of a load that hits. The memory path adds the rest.
static Cycle latency_in(const Machine *machine, AddressSpace space) {
    Cycle local = cached_scratchpad_latency(machine);
    Cycle global = access_usual_latency(machine, MEMORY_DDR);
    if (space == SPACE_ANY)
        return MIN(local, global);
    return space == SPACE_PRIVATE || space == SPACE_LOCAL ? local : global;
}

static Instruction instruction_of(const Machine *machine, const BlockRow *row) {
    const PeSpec *pe = &machine->pe;
    Instruction instruction = {
        .kind = row->kind,
        .count = MAX(timing_instruction_count(pe, row->kind, row->elements, row->bits), 1),
        .wait = row->kind == INSTRUCTION_LOAD ? latency_in(machine, row->space) : 0,
        .registers = ts_divide_up(row->result_bits, 8 * pe->register_bytes),
        .is_kept = row->flags & ROW_KEPT,
    };
    memcpy(instruction.operands, row->operands, sizeof row->operands);
    return instruction;
}

static Instruction *body_of(const Machine *machine, const ProgramBlock *block) {
    Instruction *body = g_new(Instruction, block->rows->len);
    for (guint i = 0; i < block->rows->len; i++)
        body[i] = instruction_of(machine, row_at(block, i));
    spills_add(&machine->pe, body, (int)block->rows->len);
    return body;
}

static void leave_out(const ProgramBlock *block, Instruction *body, Cause counter) {
    for (guint i = 0; i < block->rows->len; i++) {
        if (counter_of(row_at(block, i)) == counter)
            body[i].count = body[i].wait = 0;
        if (counter == CAUSE_MEMORY)
            body[i].spills = body[i].reloads = 0;
    }
}

// `costs` are for its first run and for a loop's further ones.
static void cost_block(const Machine *machine, const ProgramBlock *block,
                       Block costs[BLOCK_COSTS]) {
    const PeSpec *pe = &machine->pe;
    int length = (int)block->rows->len;
    g_autofree Instruction *body = body_of(machine, block);
    BlockTime whole = schedule_block(pe, body, length, block->shape);
    leave_out(block, body, CAUSE_OVERHEAD);
    BlockTime useful = schedule_block(pe, body, length, block->shape);
    leave_out(block, body, CAUSE_MEMORY);
    BlockTime arithmetic = schedule_block(pe, body, length, block->shape);

    int64_t operations = 0;
    for (guint i = 0; i < block->rows->len; i++)
        operations += row_at(block, i)->elements * pe->costs[row_at(block, i)->kind].operations;
    for (int again = 0; again < BLOCK_COSTS; again++) {
        // Even an empty loop must come to its limit.
        Cycle cycles = MAX(again ? whole.again : whole.first, 1);
        Cycle with_memory = MIN(again ? useful.again : useful.first, cycles);
        Cycle compute = MIN(again ? arithmetic.again : arithmetic.first, with_memory);
        costs[again] = (Block){cycles, compute, with_memory - compute, operations, .runs = 0};
    }
}

void costs_settle(Invocation *invocation) {
    const Machine *machine = invocation->plan->machine;
    const GArray *blocks = invocation->summary->blocks;
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->blocks =
        ts_host_memory(invocation->plan, BLOCK_COSTS * (int64_t)blocks->len, sizeof(Block));
    for (size_t i = 0; i < blocks->len; i++)
        cost_block(machine, &g_array_index(blocks, ProgramBlock, i),
                   &dispatch->blocks[BLOCK_COSTS * i]);
    for (AddressSpace space = 0; space <= SPACE_ANY; space++)
        dispatch->assumed_latency[space] = latency_in(machine, space);
    dispatch->group_cycles = machine->work_group_cycles;
    dispatch->line_bytes = machine->cache.line_bytes;
    dispatch->access_bytes = machine->pe.access_bytes;
}

// A row's claim on the block's cycles of one counter.
static double weight_of(const PeSpec *pe, const BlockRow *row, const Instruction *instruction,
                        Cause counter) {
    Cycle own = counter_of(row) == counter ? timing_latency(pe, instruction) : 0;
    return (double)(own +
                    (counter == CAUSE_MEMORY ? instruction->spills + instruction->reloads : 0));
}

// Shares the cycles out over the block's lines, to the last one.
static void share_out(const PeSpec *pe, const ProgramBlock *block, const Instruction *body,
                      Cause counter, Cycle cycles, Cycle (*lines)[CAUSE_COUNT]) {
    double total = 0, so_far = 0;
    for (guint i = 0; i < block->rows->len; i++)
        total += weight_of(pe, row_at(block, i), &body[i], counter);
    Cycle shared = 0;
    for (guint i = 0; total > 0 && i < block->rows->len; i++) {
        so_far += weight_of(pe, row_at(block, i), &body[i], counter);
        Cycle share = (Cycle)((double)cycles * (so_far / total)) - shared;
        lines[row_at(block, i)->line][counter] += share;
        shared += share;
    }
    lines[row_at(block, block->rows->len - 1)->line][counter] += cycles - shared;
}

// Returns its operations.
static int64_t add_block(const Machine *machine, const ProgramBlock *block, const Block *costs,
                         Cycle (*lines)[CAUSE_COUNT]) {
    Cycle cycles[CAUSE_COUNT] = {0};
    int64_t operations = 0;
    for (const Block *cost = costs; cost < costs + BLOCK_COSTS; cost++) {
        cycles[CAUSE_COMPUTE] += cost->runs * cost->compute;
        cycles[CAUSE_MEMORY] += cost->runs * cost->memory;
        cycles[CAUSE_OVERHEAD] += cost->runs * (cost->cycles - cost->compute - cost->memory);
        operations += cost->runs * cost->operations;
    }
    g_autofree Instruction *body = body_of(machine, block);
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        share_out(&machine->pe, block, body, counters[i], cycles[counters[i]], lines);
    return operations;
}

int64_t costs_by_line(const Invocation *invocation, Cycle (*lines)[CAUSE_COUNT]) {
    const Dispatch *dispatch = &invocation->dispatch;
    const GArray *blocks = invocation->summary->blocks;
    int64_t operations = 0;
    for (size_t i = 0; i < blocks->len; i++)
        operations += add_block(invocation->plan->machine, &g_array_index(blocks, ProgramBlock, i),
                                &dispatch->blocks[BLOCK_COSTS * i], lines);
    lines[0][CAUSE_OVERHEAD] += dispatch->item_regions + dispatch->dealing_cycles;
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

uint64_t costs_executed_kinds(const Invocation *invocation) {
    const GArray *blocks = invocation->summary->blocks;
    uint64_t kinds = 0;
    for (size_t i = 0; i < BLOCK_COSTS * (size_t)blocks->len; i++) {
        const ProgramBlock *block = &g_array_index(blocks, ProgramBlock, i / BLOCK_COSTS);
        for (guint row = 0; invocation->dispatch.blocks[i].runs && row < block->rows->len; row++)
            kinds |= instruction_bit(row_at(block, row)->kind);
    }
    return kinds;
}
