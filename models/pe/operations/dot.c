// The dot product, as a library for the PE would have it: with enough sums under way that none of
// them waits for its last term.
#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"
#include "models/pe/walk.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

// Adds the upper half of the sums to the lower, until one is left.
static void fold(LongOperation *operation, float *partial, int64_t sums) {
    ts_task *task = operation->task;
    const PeSpec *pe = &task->machine->pe;
    for (int64_t kept; sums > 1; sums = kept) {
        kept = divide_up(sums, 2);
        for (int64_t i = kept; i < sums; i++)
            partial[i - kept] = alu_apply(task, TS_ADD, partial[i - kept], partial[i], 0);
        demand_add(&operation->demand, pe, INSTRUCTION_ADD,
                   timing_instruction_count(pe, INSTRUCTION_ADD, sums - kept, WORD_BITS));
        operation->demand.chain += timing_chain_of(pe, INSTRUCTION_ADD, 1);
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
    int64_t sums = MIN(pe->accumulators * pe->lanes, count);
    float partial[PE_MAX_ACCUMULATORS * MACHINE_MAX_LANES];
    memset(partial, 0, (size_t)sums * sizeof(float));
    Walk a_walk = walk_of(a), b_walk = walk_of(b);
    for (int64_t i = 0, sum = 0; i < count; i++, sum = sum + 1 == sums ? 0 : sum + 1)
        partial[sum] = alu_apply(task, i < sums ? TS_MUL : TS_FMA,
                                 buffer_load(a.buffer, walk_next_index(&a_walk)),
                                 buffer_load(b.buffer, walk_next_index(&b_walk)), partial[sum]);
    task->operations += 2 * count - 1;

    LongOperation operation = long_operation_begin(task);
    long_operation_add_numbers(&operation, &a_region, 1, false);
    long_operation_add_numbers(&operation, &b_region, 1, false);
    demand_add(&operation.demand, pe, INSTRUCTION_MULTIPLY, divide_up(sums, pe->lanes));
    demand_add(&operation.demand, pe, INSTRUCTION_MULTIPLY_ADD, divide_up(count - sums, pe->lanes));
    operation.demand.chain =
        timing_chain_of(pe, INSTRUCTION_MULTIPLY, 1) +
        timing_chain_of(pe, INSTRUCTION_MULTIPLY_ADD, divide_up(count - sums, sums));
    fold(&operation, partial, sums);
    long_operation_run(&operation);
    return (ts_word){.opaque = partial[0]};
}
