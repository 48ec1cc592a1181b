// The kinds of instruction that a PE's table has costs for. Every front end speaks in these.
#pragma once

typedef enum {
    INSTRUCTION_MOVE, // between registers and channels, which the instructions beside it do
    INSTRUCTION_REAL, // an add, a multiply, a comparison
    INSTRUCTION_MULTIPLY_ADD,
    INSTRUCTION_DIVIDE,
    INSTRUCTION_ROOT,
    INSTRUCTION_LIBRARY, // such as a sine
    INSTRUCTION_CONVERT, // from one type to another
    INSTRUCTION_INTEGER, // integer work on loaded values
    INSTRUCTION_INDEX,   // other integer work, and branches
    INSTRUCTION_INTEGER_DIVIDE,
    INSTRUCTION_ACCESS, // a load or a store; its memory has the latency
    INSTRUCTION_KINDS,
} InstructionKind;
