#include "models/pe/arithmetic.h"

static bool is_fixed_point(NumberType type) {
    return number_is_integer(type) || type.kind == 'x';
}

Arithmetic arithmetic_of(const ts_task *task, NumberType operands) {
    int64_t narrowest = task->machine->pe.lane_bits;
    if (task->is_fixed_point) {
        int64_t bits = is_fixed_point(operands) ? 8 * operands.bytes : WORD_BITS;
        return (Arithmetic){ON_INTEGERS, MAX(bits, narrowest)};
    }
    bool has_halves = narrowest <= 16 && number_types_match(task->type, NUMBER_FLOAT16);
    if (has_halves && number_types_match(operands, NUMBER_FLOAT16))
        return (Arithmetic){ON_HALVES, 16};
    return (Arithmetic){ON_FLOATS, WORD_BITS};
}

NumberType arithmetic_wider(NumberType a, NumberType b) {
    return b.bytes > a.bytes ? b : a;
}

// Divides, roots and conversions to and from floats have no narrow lanes.
void arithmetic_add(Demand *demand, const PeSpec *pe, Arithmetic arithmetic, InstructionKind kind,
                    int64_t elements) {
    bool is_on_words = kind == INSTRUCTION_CONVERT || kind >= INSTRUCTION_DIVIDE;
    int64_t bits = is_on_words ? WORD_BITS : arithmetic.bits;
    demand_add(demand, pe, kind, timing_instruction_count(pe, kind, elements, bits));
}

int64_t arithmetic_lanes(const PeSpec *pe, Arithmetic arithmetic) {
    InstructionKind kind = arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY_ADD);
    return MAX(pe->costs[kind].width_bits / arithmetic.bits, 1);
}

InstructionKind arithmetic_conversion(Arithmetic arithmetic, NumberType type, bool writes) {
    // A load extends an integer. A store needs it narrowed first.
    if (arithmetic.family == ON_INTEGERS && is_fixed_point(type))
        return writes && type.bytes < WORD_BYTES ? INSTRUCTION_SELECT : INSTRUCTION_MOVE;
    if (arithmetic.family == ON_HALVES && number_types_match(type, NUMBER_FLOAT16))
        return writes ? INSTRUCTION_HALF_CONVERT : INSTRUCTION_MOVE;
    bool is_as_held = arithmetic.family != ON_INTEGERS && number_types_match(type, NUMBER_FLOAT32);
    return is_as_held ? INSTRUCTION_MOVE : INSTRUCTION_CONVERT;
}

int64_t arithmetic_matrix_rate(const ts_task *task, NumberType type) {
    bool suits_task = number_is_integer(type) == task->is_fixed_point;
    return task->may_use_matrix_unit && suits_task
               ? matrix_unit_rate(&task->machine->pe.matrix, type)
               : 0;
}

double arithmetic_peak(const ts_task *task) {
    const PeSpec *pe = &task->machine->pe;
    Arithmetic arithmetic = arithmetic_of(task, task->type);
    const InstructionCost *cost = &pe->costs[arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY_ADD)];
    return 2 * (double)arithmetic_lanes(pe, arithmetic) / (double)cost->issue_cycles;
}
