// Which of a PE's instructions work on numbers of some type, and on how many at once.
#pragma once

#include "models/pe/pe.h"
#include "models/pe/timing.h"

typedef struct {
    enum { ON_FLOATS, ON_HALVES, ON_INTEGERS } family;
    int64_t bits; // of a lane
} Arithmetic;

// For a task whose widest operand is of that type.
Arithmetic arithmetic_of(const ts_task *task, NumberType operands);
// The one of two types that needs the wider lanes.
NumberType arithmetic_wider(NumberType a, NumberType b);

// The kind that does on these numbers what `kind` does on floats.
static inline InstructionKind arithmetic_kind(Arithmetic arithmetic, InstructionKind kind) {
    if (G_LIKELY(arithmetic.family == ON_FLOATS))
        return kind;
    return arithmetic.family == ON_HALVES ? instruction_on_halves(kind)
                                          : instruction_in_fixed_point(kind);
}

// Adds the instructions of its own kind that so many elements take.
void arithmetic_add(Demand *demand, const PeSpec *pe, Arithmetic arithmetic, InstructionKind kind,
                    int64_t elements);
// The elements of one multiply-add.
int64_t arithmetic_lanes(const PeSpec *pe, Arithmetic arithmetic);
// What must follow a load of that type, or come before a store. INSTRUCTION_MOVE is nothing.
InstructionKind arithmetic_conversion(Arithmetic arithmetic, NumberType type, bool writes);

// The multiply-adds a cycle that the task's matrix unit gives factors of that type, or 0.
int64_t arithmetic_matrix_rate(const ts_task *task, NumberType type);
// Operations a cycle on the task's own type, without the matrix unit.
double arithmetic_peak(const ts_task *task);
