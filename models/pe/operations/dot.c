// The dot product, as a library for the PE would have it: with enough sums under way that none of
// them waits for its last term.
#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"
#include "models/pe/walk.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

enum { MOST_SUMS = PE_MAX_ACCUMULATORS * MACHINE_MAX_LANES };

// Deals the products out to the sums, and then adds their upper half to the lower until one is
// left.
static Scalar sum_products(ts_task *task, ts_view a, ts_view b, int64_t sums) {
    Scalar partial[MOST_SUMS];
    memset(partial, 0, (size_t)sums * sizeof *partial);
    Walk a_walk = walk_of(a), b_walk = walk_of(b);
    int64_t count = view_words(&a);
    for (int64_t i = 0, sum = 0; i < count; i++, sum = sum + 1 == sums ? 0 : sum + 1)
        partial[sum] = alu_apply(
            task, i < sums ? TS_MUL : TS_FMA, scalar_load(task, a.buffer, walk_next_index(&a_walk)),
            scalar_load(task, b.buffer, walk_next_index(&b_walk)), partial[sum]);
    for (int64_t kept; sums > 1; sums = kept) {
        kept = divide_up(sums, 2);
        for (int64_t i = kept; i < sums; i++)
            partial[i - kept] = alu_apply(task, TS_ADD, partial[i - kept], partial[i], partial[i]);
    }
    return partial[0];
}

static void add_arithmetic(LongOperation *operation, Arithmetic arithmetic, int64_t count,
                           int64_t sums) {
    const PeSpec *pe = &operation->task->machine->pe;
    Demand *demand = &operation->demand;
    InstructionKind multiply = arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY);
    InstructionKind multiply_add = arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY_ADD);
    InstructionKind add = arithmetic_kind(arithmetic, INSTRUCTION_ADD);
    int64_t lanes = arithmetic_lanes(pe, arithmetic);
    demand_add(demand, pe, multiply, divide_up(sums, lanes));
    demand_add(demand, pe, multiply_add, divide_up(count - sums, lanes));
    demand->chain = timing_chain_of(pe, multiply, 1) +
                    timing_chain_of(pe, multiply_add, divide_up(count - sums, sums));
    for (; sums > 1; sums = divide_up(sums, 2)) {
        demand_add(demand, pe, add, timing_instruction_count(pe, add, sums / 2, WORD_BITS));
        demand->chain += timing_chain_of(pe, add, 1);
    }
}

ts_word ts_dot(ts_task *task, ts_view a, ts_view b) {
    Region a_region = guard_view(task, &a, false), b_region = guard_view(task, &b, false);
    int64_t count = view_words(&a);
    if (view_words(&b) != count)
        task_fault(&task->core, "a dot product of %" PRId64 " words with %" PRId64, count,
                   view_words(&b));
    if (!count)
        return (ts_word){0};
    guard_hazards(task, &a_region, false);
    guard_hazards(task, &b_region, false);
    const PeSpec *pe = &task->machine->pe;
    Arithmetic arithmetic = arithmetic_of(task, arithmetic_wider(a.buffer->type, b.buffer->type));
    int64_t sums = MIN(MIN(pe->accumulators * arithmetic_lanes(pe, arithmetic), MOST_SUMS), count);
    Scalar sum = alu_needs_values(task) ? sum_products(task, a, b, sums) : (Scalar){0};
    task->operations += 2 * count - 1;

    LongOperation operation = long_operation_begin(task);
    long_operation_add_numbers(&operation, arithmetic, &a_region, 1, false);
    long_operation_add_numbers(&operation, arithmetic, &b_region, 1, false);
    add_arithmetic(&operation, arithmetic, count, sums);
    long_operation_run(&operation);
    return scalar_word(sum);
}
