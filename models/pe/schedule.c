#include "models/pe/schedule.h"

// A compiler unrolls a loop of up to this many instructions, so that its iterations overlap. A
// longer one runs them one after another.
enum { MOST_OVERLAPPED = 32 };

// What one cycle has issued.
typedef struct {
    Cycle cycle;
    int64_t used[UNITS];
    Cycle full_until[UNITS]; // no cycle from this one up to that has the unit free
} Row;

typedef struct {
    const PeSpec *pe;
    GHashTable *rows; // by cycle, for those that have issued anything
    Cycle start;      // nothing can go before this: the end of the last call
    Cycle end;        // of the last issue
} Schedule;

static Row *row_at(const Schedule *schedule, Cycle cycle) {
    return g_hash_table_lookup(schedule->rows, &cycle);
}

// It shortens the way for the next search, which keeps a long block's from being quadratic.
static Cycle first_with_unit(const Schedule *schedule, PeUnit unit, Cycle from) {
    Cycle found = from;
    for (Row *row; (row = row_at(schedule, found)) && row->full_until[unit];)
        found = row->full_until[unit];
    while (from < found) {
        Row *row = row_at(schedule, from);
        from = row->full_until[unit];
        row->full_until[unit] = found;
    }
    return found;
}

// The cycle itself if the instruction fits there, and otherwise a later one to try.
static Cycle next_to_try(const Schedule *schedule, const InstructionCost *cost, Cycle cycle) {
    const Row *row = row_at(schedule, cycle);
    for (PeUnit unit = 0; row && unit < UNITS; unit++)
        if (row->used[unit] + cost->uses[unit] > schedule->pe->capacity[unit])
            return MAX(first_with_unit(schedule, unit, cycle), cycle + 1);
    return cycle;
}

// Takes the instruction's units for one cycle, and returns which.
static Cycle reserve(Schedule *schedule, const InstructionCost *cost, Cycle earliest) {
    Cycle cycle = MAX(earliest, schedule->start);
    for (Cycle next; (next = next_to_try(schedule, cost, cycle)) > cycle;)
        cycle = next;
    Row *row = row_at(schedule, cycle);
    if (!row) {
        row = g_new0(Row, 1);
        row->cycle = cycle;
        g_hash_table_add(schedule->rows, row);
    }
    for (PeUnit unit = 0; unit < UNITS; unit++) {
        row->used[unit] += cost->uses[unit];
        if (cost->uses[unit] && row->used[unit] == schedule->pe->capacity[unit])
            row->full_until[unit] = cycle + 1;
    }
    schedule->end = MAX(schedule->end, cycle + 1);
    return cycle;
}

// Nothing is moved across a call, or across an instruction that holds its unit for long.
static bool stands_alone(const InstructionCost *cost) {
    enum { MOST_SHARED_CYCLES = 8 };
    return cost->is_call || cost->issue_cycles > MOST_SHARED_CYCLES;
}

// Returns when the result of `count` instructions of that kind is ready.
static Cycle issue(Schedule *schedule, InstructionKind kind, int64_t count, Cycle earliest) {
    const InstructionCost *cost = &schedule->pe->costs[kind];
    Cycle cycles = count * cost->issue_cycles;
    if (!cycles) {
        schedule->end = MAX(schedule->end, earliest);
        return earliest;
    }
    if (stands_alone(cost))
        return schedule->start = schedule->end = MAX(earliest, schedule->end) + cycles;
    Cycle last = earliest;
    for (Cycle i = 0; i < cycles; i++)
        last = reserve(schedule, cost, MAX(last, earliest + i % cost->issue_cycles));
    return last + 1 + cost->latency_cycles - cost->issue_cycles;
}

static bool takes_branch(const PeSpec *pe, const Instruction *instruction, BlockShape shape) {
    return instruction->kind == INSTRUCTION_BRANCH && instruction->count &&
           !(shape == BLOCK_COUNTED_LOOP && pe->hardware_loops);
}

// `again` is as far as the last issue, which is when the next iteration can start.
static BlockTime run_straight(const PeSpec *pe, const Instruction *body, int length,
                              BlockShape shape) {
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree Cycle *ready = g_new0(Cycle, (size_t)length);
    Schedule schedule = {pe, rows, 0, 0};
    Cycle kept_ready = 0;
    for (int i = 0; i < length; i++) {
        const Instruction *instruction = &body[i];
        // A spill makes room among what has issued so far, so it cannot go before that.
        Cycle earliest = 0, lately = MAX(schedule.end - 1, 0);
        if (instruction->spills)
            issue(&schedule, INSTRUCTION_STORE, instruction->spills, lately);
        if (instruction->reloads)
            earliest = issue(&schedule, INSTRUCTION_LOAD, instruction->reloads, lately);
        for (int k = 0; k < INSTRUCTION_MAX_OPERANDS; k++)
            if (instruction->operands[k] != NO_OPERAND)
                earliest = MAX(earliest, ready[instruction->operands[k]]);
        if (takes_branch(pe, instruction, shape)) {
            issue(&schedule, INSTRUCTION_BRANCH, 1, MAX(earliest, lately));
            schedule.end += pe->branch_cycles;
        } else if (instruction->kind != INSTRUCTION_BRANCH) {
            ready[i] = issue(&schedule, instruction->kind, instruction->count, earliest) +
                       instruction->wait;
        }
        if (instruction->is_kept)
            kept_ready = MAX(kept_ready, ready[i]);
    }
    return (BlockTime){MAX(schedule.end, kept_ready), schedule.end};
}

static bool overlaps_iterations(const PeSpec *pe, const Instruction *body, int length,
                                BlockShape shape) {
    int instructions = 0;
    for (int i = 0; i < length; i++) {
        if (stands_alone(&pe->costs[body[i].kind]))
            return false;
        instructions += body[i].kind != INSTRUCTION_MOVE;
    }
    return shape == BLOCK_COUNTED_LOOP && instructions <= MOST_OVERLAPPED;
}

static Cycle busiest_unit(const PeSpec *pe, const Instruction *body, int length, BlockShape shape) {
    Demand demand = {0};
    Cycle lost = 0;
    for (int i = 0; i < length; i++) {
        demand.stores += body[i].spills;
        demand.loads += body[i].reloads;
        if (takes_branch(pe, &body[i], shape))
            lost += pe->branch_cycles;
        else if (body[i].kind == INSTRUCTION_BRANCH)
            continue;
        demand_add(&demand, pe, body[i].kind, body[i].count);
    }
    Pace pace = timing_pace(pe, &demand);
    return pace.arithmetic + pace.memory + lost;
}

BlockTime schedule_block(const PeSpec *pe, const Instruction *body, int length, BlockShape shape) {
    BlockTime time = run_straight(pe, body, length, shape);
    if (shape == BLOCK_STRAIGHT)
        return time;
    if (overlaps_iterations(pe, body, length, shape))
        time.again = busiest_unit(pe, body, length, shape);
    time.again = MAX(time.again, timing_recurrence(pe, body, length));
    return time;
}
