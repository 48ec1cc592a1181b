// The one model of a PE's pipeline, an in-order VLIW, under streams, block operations and compiled
// code. A front end says which instructions there are and which depends on which, and the machine's
// table says what each needs.
//
// This file times loops whose iterations overlap: one takes as long as its busiest unit, or as its
// longest recurrence if that is longer. schedule.h times code that runs straight through, bundle.h
// single operations, and spills.h says what the registers cannot hold.
#pragma once

#include "models/machine/machine.h"
#include "sim/engine/queue.h"

// What some instructions ask of a PE. All zeros is nothing.
typedef struct {
    Cycle busy[UNITS]; // with arithmetic
    Cycle calls;
    int64_t loads, stores;
    Cycle chain;            // the longest of their dependences
    Cycle matrix, operands; // for which the matrix unit is busy, and its own path from memory
} Demand;

// How long they take, by the counter that the cycles go to.
typedef struct {
    Cycle arithmetic; // with the waits for results
    Cycle memory;     // loads and stores that nothing hides
} Pace;

// How many instructions it takes to work on that many elements of that size.
int64_t timing_instruction_count(const PeSpec *pe, InstructionKind kind, int64_t elements,
                                 int64_t bits);

void demand_add(Demand *demand, const PeSpec *pe, InstructionKind kind, int64_t count);
Pace timing_pace(const PeSpec *pe, const Demand *demand);

// ---- Dependences ----

// One step of a basic block or of a loop's body.
typedef struct {
    InstructionKind kind;
    // The steps whose results it needs, or NO_OPERAND. In a loop, one that does not come before it
    // stands for its result in the iteration before.
    int operands[INSTRUCTION_MAX_OPERANDS];
    bool is_kept;            // its result is needed after the body's end
    int64_t count;           // of instructions, where it is wider than one; 0 leaves it out
    Cycle wait;              // of a load: its memory's latency, after its issue
    int64_t registers;       // that its result takes
    int64_t spills, reloads; // the stores and loads that have to come before it
} Instruction;

// From its first issue until all its result is ready.
static inline Cycle timing_latency(const PeSpec *pe, const Instruction *instruction) {
    const InstructionCost *cost = &pe->costs[instruction->kind];
    if (!instruction->count)
        return 0;
    return (instruction->count - 1) * cost->issue_cycles + cost->latency_cycles + instruction->wait;
}

// Of `length` instructions that each need the one before.
static inline Cycle timing_chain_of(const PeSpec *pe, InstructionKind kind, int64_t length) {
    return length * pe->costs[kind].latency_cycles;
}

// Through the body once, until every result is ready.
Cycle timing_longest_chain(const PeSpec *pe, const Instruction *body, int length);
// What each iteration adds to the longest chain of a loop.
Cycle timing_recurrence(const PeSpec *pe, const Instruction *body, int length);
