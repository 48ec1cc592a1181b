// The kinds of instruction that a PE's table has costs for. Every front end speaks in these.
#pragma once

#include <stdint.h>

typedef enum {
    INSTRUCTION_MOVE, // between registers and channels, which the instructions beside it do
    INSTRUCTION_LOAD,
    INSTRUCTION_STORE,
    INSTRUCTION_BRANCH,

    INSTRUCTION_INTEGER, // an add, a shift, a comparison, logic
    INSTRUCTION_SELECT,  // a conditional move; widening or rearranging the parts of a vector
    INSTRUCTION_PACK,    // one element of under 32 bits, into or out of a vector
    INSTRUCTION_INTEGER_MULTIPLY,
    INSTRUCTION_INTEGER_DIVIDE,

    INSTRUCTION_ADD,
    INSTRUCTION_MULTIPLY,
    INSTRUCTION_MULTIPLY_ADD,
    INSTRUCTION_COMPARE,  // of reals; also a minimum, a maximum or a change of sign
    INSTRUCTION_CONVERT,  // to or from a real
    INSTRUCTION_SATURATE, // from a real to an integer of under 32 bits, held to its range
    INSTRUCTION_HALF_ADD, // or multiply
    INSTRUCTION_HALF_MULTIPLY_ADD,
    INSTRUCTION_HALF_CONVERT,
    // Integer work that is a kernel's arithmetic, and counts as operations.
    INSTRUCTION_FIXED_ADD, // or a shift
    INSTRUCTION_FIXED_MULTIPLY,
    INSTRUCTION_FIXED_MULTIPLY_ADD,
    INSTRUCTION_FIXED_COMPARE,
    INSTRUCTION_ROUND, // such as floor

    // Each of these has a relaxed form.
    INSTRUCTION_DIVIDE,
    INSTRUCTION_ROOT,
    INSTRUCTION_HYPOT,
    INSTRUCTION_EXP,
    INSTRUCTION_LOG,
    INSTRUCTION_TRIG,
    INSTRUCTION_POW,
    INSTRUCTION_OTHER_FUNCTION,

    INSTRUCTION_FIRST_RELAXED,
    INSTRUCTION_KINDS = 2 * INSTRUCTION_FIRST_RELAXED - INSTRUCTION_DIVIDE,
} InstructionKind;

// For a set of kinds in one word.
static inline uint64_t instruction_bit(InstructionKind kind) {
    return UINT64_C(1) << kind;
}

// The same kind, if it has no other form.
static inline InstructionKind instruction_relaxed(InstructionKind kind) {
    return kind < INSTRUCTION_DIVIDE ? kind : kind - INSTRUCTION_DIVIDE + INSTRUCTION_FIRST_RELAXED;
}

// The same kind, if halves have none of their own.
static inline InstructionKind instruction_on_halves(InstructionKind kind) {
    switch (kind) {
    case INSTRUCTION_ADD:
    case INSTRUCTION_MULTIPLY:
        return INSTRUCTION_HALF_ADD;
    case INSTRUCTION_MULTIPLY_ADD:
        return INSTRUCTION_HALF_MULTIPLY_ADD;
    case INSTRUCTION_CONVERT:
        return INSTRUCTION_HALF_CONVERT;
    default:
        return kind;
    }
}

// The same kind, for one that goes through floats.
static inline InstructionKind instruction_in_fixed_point(InstructionKind kind) {
    switch (kind) {
    case INSTRUCTION_ADD:
        return INSTRUCTION_FIXED_ADD;
    case INSTRUCTION_MULTIPLY:
        return INSTRUCTION_FIXED_MULTIPLY;
    case INSTRUCTION_MULTIPLY_ADD:
        return INSTRUCTION_FIXED_MULTIPLY_ADD;
    case INSTRUCTION_COMPARE:
        return INSTRUCTION_FIXED_COMPARE;
    default:
        return kind;
    }
}

enum { INSTRUCTION_MAX_OPERANDS = 4, NO_OPERAND = -1 };

typedef enum {
    BLOCK_STRAIGHT,
    BLOCK_LOOP,         // the basic block is the whole body of a loop
    BLOCK_COUNTED_LOOP, // whose end does not depend on what it loads
} BlockShape;
