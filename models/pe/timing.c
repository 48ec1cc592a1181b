#include "models/pe/timing.h"

#include "sim/arithmetic.h"

int64_t timing_instruction_count(const PeSpec *pe, InstructionKind kind, int64_t elements,
                                 int64_t bits) {
    const InstructionCost *cost = &pe->costs[kind];
    if (!cost->width_bits)
        return elements;
    int64_t count = divide_up(elements * bits, cost->width_bits);
    return bits > WORD_BITS && cost->doubles ? MAX(count, divide_up(elements, cost->doubles))
                                             : count;
}

void demand_add(Demand *demand, const PeSpec *pe, InstructionKind kind, int64_t count) {
    const InstructionCost *cost = &pe->costs[kind];
    Cycle cycles = count * cost->issue_cycles;
    if (kind == INSTRUCTION_LOAD)
        demand->loads += count;
    else if (kind == INSTRUCTION_STORE)
        demand->stores += count;
    else if (cost->is_call)
        demand->calls += cycles;
    else
        for (PeUnit unit = 0; unit < UNITS; unit++)
            demand->busy[unit] += cycles * cost->uses[unit];
}

// The cycles of the busiest unit, with that many accesses beside the arithmetic.
static Cycle busiest(const PeSpec *pe, const Demand *demand, int64_t loads, int64_t stores) {
    Cycle most = 0;
    for (PeUnit unit = 0; unit < UNITS; unit++) {
        Cycle busy = demand->busy[unit] + loads * pe->costs[INSTRUCTION_LOAD].uses[unit] +
                     stores * pe->costs[INSTRUCTION_STORE].uses[unit];
        if (busy > most * pe->capacity[unit])
            most = pe->capacity[unit] == 1 ? busy : divide_up(busy, pe->capacity[unit]);
    }
    return demand->calls + most;
}

// The matrix unit multiplies while it is fed, as far as the machine lets the two overlap.
static Pace matrix_pace(const PeSpec *pe, const Demand *demand) {
    Cycle feeding = MAX(demand->operands, demand->loads + demand->stores);
    double overlap = pe->parallel_access || demand->operands ? pe->matrix.overlap : 0;
    return (Pace){demand->matrix,
                  feeding - (Cycle)(overlap * (double)MIN(feeding, demand->matrix))};
}

Pace timing_pace(const PeSpec *pe, const Demand *demand) {
    if (demand->matrix)
        return matrix_pace(pe, demand);
    Cycle arithmetic = busiest(pe, demand, 0, 0), accesses = demand->loads + demand->stores;
    if (!pe->parallel_access)
        return (Pace){MAX(arithmetic, demand->chain - accesses), accesses};
    arithmetic = MAX(arithmetic, demand->chain);
    return (Pace){arithmetic,
                  MAX(busiest(pe, demand, demand->loads, demand->stores) - arithmetic, 0)};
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
        ready[i] = issue + timing_latency(pe, &body[i]);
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
