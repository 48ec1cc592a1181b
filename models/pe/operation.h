// What each operation computes, and which kind of instruction it is.
#pragma once

#include "models/pe/arithmetic.h"

#include <math.h>

// For code that is repeated with each operation as a constant.
// clang-format off
#define ALU_EACH_OP(X) \
    X(TS_MOVE) X(TS_NEG) X(TS_ABS) X(TS_SQRT) X(TS_ADD) X(TS_SUB) X(TS_MUL) X(TS_DIV) X(TS_MAX) \
    X(TS_MIN) X(TS_GREATER) X(TS_FMA) X(TS_FMS) X(TS_SELECT)
// clang-format on

// ts_op lists the operations by their number of operands.
static inline int alu_operand_count(ts_op op) {
    if (op <= TS_SQRT)
        return 1;
    return op <= TS_GREATER ? 2 : 3;
}

static inline InstructionKind alu_exact_kind(ts_op op) {
    switch (op) {
    case TS_MOVE:
        return INSTRUCTION_MOVE;
    case TS_ADD:
    case TS_SUB:
        return INSTRUCTION_ADD;
    case TS_MUL:
        return INSTRUCTION_MULTIPLY;
    case TS_FMA:
    case TS_FMS:
        return INSTRUCTION_MULTIPLY_ADD;
    case TS_DIV:
        return INSTRUCTION_DIVIDE;
    case TS_SQRT:
        return INSTRUCTION_ROOT;
    default:
        return INSTRUCTION_COMPARE;
    }
}

static inline InstructionKind alu_kind(const ts_task *task, Arithmetic arithmetic, ts_op op) {
    InstructionKind kind = arithmetic_kind(arithmetic, alu_exact_kind(op));
    return task->is_relaxed ? instruction_relaxed(kind) : kind;
}

__attribute__((always_inline)) static inline float alu_result(ts_op op, bool fused, float a,
                                                              float b, float c) {
    switch (op) {
    case TS_MOVE:
        return a;
    case TS_NEG:
        return -a;
    case TS_ABS:
        return fabsf(a);
    case TS_SQRT:
        return sqrtf(a);
    case TS_ADD:
        return a + b;
    case TS_SUB:
        return a - b;
    case TS_MUL:
        return a * b;
    case TS_DIV:
        return a / b;
    case TS_MAX:
        return a > b ? a : b;
    case TS_MIN:
        return a < b ? a : b;
    case TS_GREATER:
        return a > b ? 1.0F : 0.0F;
    case TS_FMA:
        return fused ? fmaf(a, b, c) : c + a * b;
    case TS_FMS:
        return fused ? fmaf(-a, b, c) : c - a * b;
    case TS_SELECT:
        break;
    }
    return a != 0 ? b : c;
}

// The same in fixed point, apart so that floats stay in the host's narrow lanes. A quotient and a
// root keep their fractions, as a constant does.
static inline double alu_fixed_result(ts_op op, double a, double b, double c) {
    switch (op) {
    case TS_MOVE:
        return a;
    case TS_NEG:
        return -a;
    case TS_ABS:
        return fabs(a);
    case TS_SQRT:
        return sqrt(a);
    case TS_ADD:
        return a + b;
    case TS_SUB:
        return a - b;
    case TS_MUL:
        return a * b;
    case TS_DIV:
        return a / b;
    case TS_MAX:
        return MAX(a, b);
    case TS_MIN:
        return MIN(a, b);
    case TS_GREATER:
        return a > b;
    case TS_FMA:
        return c + a * b;
    case TS_FMS:
        return c - a * b;
    case TS_SELECT:
        break;
    }
    return a != 0 ? b : c;
}
