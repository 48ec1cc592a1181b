// The one model of a PE's pipeline, under scalar operations, streams, block operations and compiled
// code. A front end says which instructions there are and which depends on which. This says, from
// the machine's table, how long they take: as long as the busiest unit, or as the longest chain of
// dependences if that is longer. It is worked out once for each loop or basic block.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/queue.h"

enum { WORD_BITS = 8 * WORD_BYTES, INSTRUCTION_MAX_OPERANDS = 3, NO_OPERAND = -1 };

// What some instructions ask of a PE. All zeros is nothing.
typedef struct {
    Cycle busy[UNITS];
    Cycle chain; // the longest of their dependences
} Demand;

// How long they take, by the counter that the cycles go to.
typedef struct {
    Cycle arithmetic; // with the waits for results
    Cycle memory;     // loads and stores that nothing hides
} Pace;

// How many instructions it takes to work on that many elements of that size.
int64_t timing_instruction_count(const PeSpec *pe, InstructionKind kind, int64_t elements,
                                 int64_t bits);

// Returns the cycles for which they hold their unit.
static inline Cycle demand_add(Demand *demand, const PeSpec *pe, InstructionKind kind,
                               int64_t count) {
    Cycle cycles = count * pe->costs[kind].issue_cycles;
    demand->busy[pe->costs[kind].unit] += cycles;
    return cycles;
}

static inline Pace timing_pace(const PeSpec *pe, Demand demand) {
    Cycle arithmetic = demand.busy[UNIT_ARITHMETIC], accesses = demand.busy[UNIT_LOAD_STORE];
    if (!pe->parallel_access)
        return (Pace){MAX(arithmetic, demand.chain - accesses), accesses};
    arithmetic = MAX(arithmetic, demand.chain);
    return (Pace){arithmetic, MAX(accesses - arithmetic, 0)};
}

// ---- Dependences ----

// One step of a basic block or of a loop's body.
typedef struct {
    InstructionKind kind;
    // The steps whose results it needs, or NO_OPERAND. In a loop, one that does not come before it
    // stands for its result in the iteration before.
    int operands[INSTRUCTION_MAX_OPERANDS];
    int64_t count; // of instructions, where it is wider than one
} Instruction;

// Of `length` instructions that each need the one before.
static inline Cycle timing_chain_of(const PeSpec *pe, InstructionKind kind, int64_t length) {
    return length * pe->costs[kind].latency_cycles;
}

// Through the body once, until every result is ready.
Cycle timing_longest_chain(const PeSpec *pe, const Instruction *body, int length);
// What each iteration adds to the longest chain of a loop.
Cycle timing_recurrence(const PeSpec *pe, const Instruction *body, int length);
