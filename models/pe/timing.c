#include "models/pe/timing.h"

#include "sim/arithmetic.h"

int64_t timing_instruction_count(const PeSpec *pe, InstructionKind kind, int64_t elements,
                                 int64_t bits) {
    int64_t width = pe->costs[kind].width_bits;
    return width ? divide_up(elements * bits, width) : elements;
}

// A load's latency is its memory's, which the memory path charges.
static Cycle latency_of(const PeSpec *pe, const Instruction *instruction) {
    const InstructionCost *cost = &pe->costs[instruction->kind];
    if (cost->unit == UNIT_LOAD_STORE)
        return 0;
    return (instruction->count - 1) * cost->issue_cycles + cost->latency_cycles;
}

// Moves `ready` on by one pass over the body, as if every unit were free. Returns the latest.
static Cycle follow_dependences(const PeSpec *pe, const Instruction *body, int length,
                                Cycle *ready) {
    Cycle latest = 0;
    for (int i = 0; i < length; i++) {
        Cycle issue = 0;
        for (int k = 0; k < INSTRUCTION_MAX_OPERANDS; k++)
            if (body[i].operands[k] != NO_OPERAND)
                issue = MAX(issue, ready[body[i].operands[k]]);
        ready[i] = issue + latency_of(pe, &body[i]);
        latest = MAX(latest, ready[i]);
    }
    return latest;
}

Cycle timing_longest_chain(const PeSpec *pe, const Instruction *body, int length) {
    g_autofree Cycle *ready = g_new0(Cycle, (size_t)length);
    return follow_dependences(pe, body, length, ready);
}

// A recurrence may pass through several registers, and so span several iterations. The first passes
// let it show, and it is then measured over a count of them that the usual spans divide.
Cycle timing_recurrence(const PeSpec *pe, const Instruction *body, int length) {
    enum { PASSES = 12 };
    g_autofree Cycle *ready = g_new0(Cycle, 2 * (size_t)length);
    Cycle *earlier = ready + length, growth = 0;
    for (int pass = 0; pass < PASSES; pass++)
        follow_dependences(pe, body, length, ready);
    for (int i = 0; i < length; i++)
        earlier[i] = ready[i];
    for (int pass = 0; pass < PASSES; pass++)
        follow_dependences(pe, body, length, ready);
    for (int i = 0; i < length; i++)
        growth = MAX(growth, ready[i] - earlier[i]);
    return divide_up(growth, PASSES);
}
