#include "models/machine/pe_table.h"

#include "sim/arithmetic.h"

#include <string.h>

enum { ONE_ELEMENT = 0 };

static int64_t given_or(int64_t key, int64_t otherwise) {
    return key ? key : otherwise;
}

// The unit that does another's work, on a PE that lacks that one.
static PeUnit unit_for(const PeSpec *pe, PeUnit unit) {
    if (unit == UNIT_SELECT && !pe->units.select)
        unit = UNIT_INTEGER;
    if (unit == UNIT_BRANCH && !pe->units.branch)
        unit = UNIT_INTEGER;
    return unit == UNIT_INTEGER && !pe->units.integer ? UNIT_REAL : unit;
}

// An instruction that holds its unit for one cycle, and works on that many words.
static InstructionCost pipelined(const PeSpec *pe, PeUnit unit, int64_t latency, int64_t words,
                                 int operations) {
    InstructionCost cost = {.issue_cycles = 1,
                            .latency_cycles = latency,
                            .width_bits = WORD_BITS * words,
                            .operations = operations};
    unit = unit_for(pe, unit);
    cost.uses[unit] = 1;
    cost.uses[UNIT_SLOT] = unit != UNIT_BRANCH;
    // The ALUs that can select are among the integer ones.
    if (unit == UNIT_SELECT && pe->units.integer)
        cost.uses[UNIT_INTEGER] = 1;
    return cost;
}

// One that holds the real unit until its result is ready.
static InstructionCost unpipelined(const PeSpec *pe, int64_t cycles, int64_t words) {
    InstructionCost cost = pipelined(pe, UNIT_REAL, cycles, words, 1);
    cost.issue_cycles = cycles;
    return cost;
}

static InstructionCost call(int64_t cycles, int64_t words, int operations) {
    return (InstructionCost){.issue_cycles = cycles,
                             .latency_cycles = cycles,
                             .width_bits = WORD_BITS * words,
                             .operations = operations,
                             .is_call = true};
}

// A routine takes twice as long over a double, as it would over two words.
static InstructionCost function(int64_t cycles) {
    return call(cycles, 1, 1);
}

static void fill_units(PeSpec *pe) {
    const int64_t capacity[UNITS] = {
        [UNIT_SLOT] = given_or(pe->issue_slots, pe->parallel_access ? 2 : 1),
        [UNIT_REAL] = 1,
        [UNIT_INTEGER] = pe->units.integer,
        [UNIT_SELECT] = pe->units.select,
        [UNIT_RECIPROCAL] = pe->units.reciprocal,
        [UNIT_BRANCH] = pe->units.branch,
        [UNIT_LOAD_STORE] = 1,
        [UNIT_THIRD_OPERAND] = 1,
    };
    memcpy(pe->capacity, capacity, sizeof capacity);
    pe->registers = MAX(pe->register_words * WORD_BYTES / pe->register_bytes, 1);
}

// A load's latency is its memory's, which the memory path knows.
static void fill_accesses(PeSpec *pe) {
    InstructionCost access = pipelined(pe, UNIT_LOAD_STORE, 1, 0, 0);
    access.width_bits = 8 * pe->access_bytes;
    if (!pe->parallel_access)
        access.uses[UNIT_SLOT] = (uint8_t)pe->capacity[UNIT_SLOT];
    pe->costs[INSTRUCTION_LOAD] = pe->costs[INSTRUCTION_STORE] = access;
    pe->costs[INSTRUCTION_STORE].uses[UNIT_THIRD_OPERAND] = pe->shared_store_port;
}

static void fill_integers(PeSpec *pe, int64_t words) {
    InstructionCost *costs = pe->costs;
    costs[INSTRUCTION_BRANCH] = pipelined(pe, UNIT_BRANCH, 1, ONE_ELEMENT, 0);
    costs[INSTRUCTION_INTEGER] = pipelined(pe, UNIT_INTEGER, 1, words, 0);
    costs[INSTRUCTION_SELECT] = pipelined(pe, UNIT_SELECT, 1, words, 0);
    costs[INSTRUCTION_PACK] = pipelined(pe, UNIT_SELECT, pe->pack_cycles, ONE_ELEMENT, 0);
    costs[INSTRUCTION_PACK].issue_cycles = pe->pack_cycles;
    costs[INSTRUCTION_INTEGER_MULTIPLY] =
        pipelined(pe, UNIT_REAL, pe->integer_multiply_cycles, words, 0);
    costs[INSTRUCTION_INTEGER_DIVIDE] =
        call(given_or(pe->integer_divide_cycles, pe->divide_cycles), ONE_ELEMENT, 0);
}

static void fill_reals(PeSpec *pe, int64_t integer_lanes) {
    InstructionCost *costs = pe->costs;
    int64_t latency = given_or(pe->add_cycles, pe->fma_cycles);
    int64_t add_lanes = pe->wide_add && pe->fma ? 2 * pe->lanes : pe->lanes;
    costs[INSTRUCTION_MOVE] = (InstructionCost){.width_bits = WORD_BITS * pe->lanes};
    costs[INSTRUCTION_ADD] = pipelined(pe, UNIT_REAL, latency, add_lanes, 1);
    costs[INSTRUCTION_MULTIPLY] = costs[INSTRUCTION_ADD];
    costs[INSTRUCTION_COMPARE] = pipelined(pe, UNIT_SELECT, 1, integer_lanes, 1);
    costs[INSTRUCTION_CONVERT] = pipelined(pe, UNIT_REAL, latency, integer_lanes, 0);

    InstructionCost *multiply_add = &costs[INSTRUCTION_MULTIPLY_ADD];
    *multiply_add = pipelined(pe, UNIT_REAL, pe->fma_cycles, pe->lanes, 2);
    multiply_add->uses[UNIT_THIRD_OPERAND] = pe->shared_store_port && pe->fma;
    multiply_add->issue_cycles = pe->fma ? 1 : 2;
    multiply_add->latency_cycles = MAX(pe->fma_cycles, multiply_add->issue_cycles);
    // The multipliers of doubles are those of 64-bit integers.
    multiply_add->doubles = costs[INSTRUCTION_MULTIPLY].doubles = integer_lanes / 2;
    // Half the registers are left for the terms.
    pe->accumulators = MIN(divide_up(multiply_add->latency_cycles, multiply_add->issue_cycles),
                           CLAMP(pe->registers / 2, 1, PE_MAX_ACCUMULATORS));
}

static InstructionCost on_halves(const PeSpec *pe, InstructionKind kind) {
    InstructionCost cost = pe->costs[kind];
    cost.latency_cycles = CLAMP(given_or(pe->half_cycles, cost.latency_cycles), cost.issue_cycles,
                                cost.latency_cycles);
    return cost;
}

// Each lane holds two halves. Their adds are no wider than their multiply-adds.
static void fill_halves(PeSpec *pe) {
    InstructionCost *costs = pe->costs;
    costs[INSTRUCTION_HALF_MULTIPLY_ADD] = on_halves(pe, INSTRUCTION_MULTIPLY_ADD);
    costs[INSTRUCTION_HALF_ADD] = on_halves(pe, INSTRUCTION_ADD);
    costs[INSTRUCTION_HALF_ADD].width_bits = costs[INSTRUCTION_MULTIPLY_ADD].width_bits;
    costs[INSTRUCTION_HALF_CONVERT] = on_halves(pe, INSTRUCTION_CONVERT);
}

static InstructionCost counted(InstructionCost cost, int operations) {
    cost.operations = operations;
    return cost;
}

// A multiply-add of integers issues as that of reals does.
static void fill_fixed_point(PeSpec *pe) {
    InstructionCost *costs = pe->costs;
    costs[INSTRUCTION_FIXED_ADD] = counted(costs[INSTRUCTION_INTEGER], 1);
    costs[INSTRUCTION_FIXED_COMPARE] = counted(costs[INSTRUCTION_SELECT], 1);
    costs[INSTRUCTION_FIXED_MULTIPLY] = counted(costs[INSTRUCTION_INTEGER_MULTIPLY], 1);

    const InstructionCost *of_reals = &costs[INSTRUCTION_MULTIPLY_ADD];
    InstructionCost *multiply_add = &costs[INSTRUCTION_FIXED_MULTIPLY_ADD];
    *multiply_add = counted(costs[INSTRUCTION_INTEGER_MULTIPLY], 2);
    multiply_add->uses[UNIT_THIRD_OPERAND] = of_reals->uses[UNIT_THIRD_OPERAND];
    multiply_add->issue_cycles = of_reals->issue_cycles;
    multiply_add->latency_cycles = MAX(multiply_add->latency_cycles, multiply_add->issue_cycles);
}

static void fill_exact_functions(PeSpec *pe) {
    InstructionCost *costs = pe->costs;
    costs[INSTRUCTION_DIVIDE] = pe->software_divide ? call(pe->divide_cycles, pe->lanes, 1)
                                                    : unpipelined(pe, pe->divide_cycles, pe->lanes);
    costs[INSTRUCTION_ROOT] = pe->software_divide ? function(pe->root_cycles)
                                                  : unpipelined(pe, pe->root_cycles, pe->lanes);
    costs[INSTRUCTION_HYPOT] = function(pe->library.hypot_cycles + pe->root_cycles);
    costs[INSTRUCTION_EXP] = function(pe->library.exp_cycles);
    costs[INSTRUCTION_LOG] = function(pe->library.log_cycles);
    costs[INSTRUCTION_TRIG] = function(pe->library.trig_cycles);
    costs[INSTRUCTION_POW] = function(pe->library.pow_cycles);
    costs[INSTRUCTION_OTHER_FUNCTION] = function(pe->library.other_cycles);
    costs[INSTRUCTION_ROUND] = pe->library.round_cycles
                                   ? call(pe->library.round_cycles, ONE_ELEMENT, 1)
                                   : costs[INSTRUCTION_COMPARE];
    costs[INSTRUCTION_SATURATE] = pe->library.saturate_cycles
                                      ? call(pe->library.saturate_cycles, ONE_ELEMENT, 0)
                                      : costs[INSTRUCTION_CONVERT];
}

// A reciprocal of each element, and then a multiply, which also takes the real unit.
static InstructionCost by_reciprocal(const PeSpec *pe, int64_t cycles) {
    if (!pe->units.reciprocal)
        return unpipelined(pe, cycles, pe->lanes);
    InstructionCost cost = pipelined(pe, UNIT_RECIPROCAL, cycles, 1, 1);
    cost.uses[UNIT_REAL] = 1;
    cost.uses[UNIT_SLOT] = (uint8_t)MIN(2, pe->capacity[UNIT_SLOT]);
    // The unit is one of the ALUs that can select.
    cost.uses[UNIT_SELECT] = pe->units.select > 0;
    return cost;
}

static void fill_relaxed_functions(PeSpec *pe) {
    const int64_t cycles[INSTRUCTION_FIRST_RELAXED] = {
        [INSTRUCTION_DIVIDE] = pe->relaxed.divide_cycles,
        [INSTRUCTION_ROOT] = pe->relaxed.root_cycles,
        // The squares' sum, with no scaling.
        [INSTRUCTION_HYPOT] =
            pe->relaxed.root_cycles ? pe->relaxed.root_cycles + 2 * pe->fma_cycles : 0,
        [INSTRUCTION_EXP] = pe->relaxed.exp_cycles,
        [INSTRUCTION_LOG] = pe->relaxed.log_cycles,
        [INSTRUCTION_TRIG] = pe->relaxed.trig_cycles,
        [INSTRUCTION_POW] = pe->relaxed.pow_cycles,
        [INSTRUCTION_OTHER_FUNCTION] = pe->relaxed.other_cycles,
    };
    for (InstructionKind kind = INSTRUCTION_DIVIDE; kind < INSTRUCTION_FIRST_RELAXED; kind++) {
        InstructionCost *relaxed = &pe->costs[instruction_relaxed(kind)];
        if (!cycles[kind])
            *relaxed = pe->costs[kind];
        else if (kind <= INSTRUCTION_HYPOT)
            *relaxed = by_reciprocal(pe, cycles[kind]);
        else
            *relaxed = function(cycles[kind]);
    }
}

void pe_table_fill(PeSpec *pe) {
    int64_t integer_lanes = given_or(pe->integer_lanes, pe->lanes);
    fill_units(pe);
    fill_accesses(pe);
    fill_integers(pe, integer_lanes);
    fill_reals(pe, integer_lanes);
    fill_halves(pe);
    fill_fixed_point(pe);
    fill_exact_functions(pe);
    fill_relaxed_functions(pe);
    pe->overlaps = pe->capacity[UNIT_SLOT] > 1 || pe->parallel_access;
    for (const InstructionCost *cost = pe->costs; cost < pe->costs + INSTRUCTION_KINDS; cost++)
        pe->overlaps |= cost->latency_cycles > cost->issue_cycles;
}
