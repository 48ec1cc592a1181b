// The block multiply and the dot product: their rules, their time and their plain values.
#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"
#include "models/pe/walk.h"
#include "models/shortcuts/block_bulk.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

// The edge of the block of results that is taken to stay in registers.
enum { REGISTER_TILE = 8 };

static float *element(const ts_view *view, int64_t row, int64_t column) {
    return &view->buffer->words[view->offset + row * view->stride[1] + column * view->stride[0]];
}

static void multiply_plainly(ts_task *task, const ts_view *c, ts_update update, const ts_view *a,
                             const ts_view *b) {
    for (int64_t i = 0; i < c->count[1]; i++) {
        for (int64_t j = 0; j < c->count[0]; j++) {
            float sum = update == TS_SET ? 0 : *element(c, i, j);
            for (int64_t k = 0; k < a->count[0]; k++) {
                ts_op op = update == TS_SUBTRACT    ? TS_FMS
                           : update == TS_SET && !k ? TS_MUL
                                                    : TS_FMA;
                sum = alu_apply(task, op, *element(a, i, k), *element(b, k, j), sum);
            }
            *element(c, i, j) = sum;
        }
    }
}

// Charges for `results` sums of `terms` products each, and returns the cycles.
static Cycle charge_sums(ts_task *task, int64_t results, int64_t terms, bool starts_empty) {
    const PeSpec *pe = &task->machine->pe;
    int64_t multiplies = starts_empty && terms;
    task->operations += results * (2 * terms - multiplies);
    return divide_up(results, pe->lanes) *
           ((terms - multiplies) * alu_cycles(pe, TS_FMA) + multiplies);
}

// Registers hold the block whichever way it lies, so it is read along its shorter stride.
static Region in_memory_order(ts_view view) {
    if (llabs(view.stride[1]) < llabs(view.stride[0]) && view.count[1] > 1 && view.stride[1])
        view = ts_transposed(view);
    return region_of_view(&view);
}

void ts_block_multiply(ts_task *task, ts_view c, ts_update update, ts_view a, ts_view b) {
    Region c_region = guard_view(task, &c, true);
    Region a_region = guard_view(task, &a, false), b_region = guard_view(task, &b, false);
    int64_t m = c.count[1], n = c.count[0], k = a.count[0];
    if (update != TS_SET)
        guard_rights(task, c.buffer, false);
    if (a.count[1] != m || b.count[0] != n || b.count[1] != k ||
        a.count[2] * b.count[2] * c.count[2] != 1)
        task_fault(&task->core,
                   "it multiplies blocks of %" PRId64 " x %" PRId64 " and %" PRId64 " x %" PRId64
                   " into one of %" PRId64 " x %" PRId64,
                   a.count[1], k, b.count[1], b.count[0], m, n);
    if (regions_overlap(&c_region, &a_region) || regions_overlap(&c_region, &b_region))
        task_fault(&task->core, "the result of a block multiply overlaps an operand, in '%s'",
                   c.buffer->name);
    guard_hazards(task, &c_region, true);
    guard_hazards(task, &a_region, false);
    guard_hazards(task, &b_region, false);
    if (!alu_allows_bulk(task) || region_may_repeat(&c_region) ||
        !block_multiply_in_bulk(&c, update, &a, &b, task->machine->pe.fma))
        multiply_plainly(task, &c, update, &a, &b);

    Region a_read = in_memory_order(a), b_read = in_memory_order(b), c_read = in_memory_order(c);
    LongOperation operation = long_operation_begin(task);
    long_operation_add(&operation, &a_read, divide_up(n, REGISTER_TILE), false);
    long_operation_add(&operation, &b_read, divide_up(m, REGISTER_TILE), false);
    if (update != TS_SET)
        long_operation_add(&operation, &c_read, 1, false);
    long_operation_add(&operation, &c_read, 1, true);
    long_operation_run(&operation, charge_sums(task, m * n, k, update == TS_SET));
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
    int64_t lanes = MIN(task->machine->pe.lanes, count);
    float partial[MACHINE_MAX_LANES] = {0};
    Walk a_walk = walk_of(a), b_walk = walk_of(b);
    for (int64_t i = 0, lane = 0; i < count; i++, lane = lane + 1 == lanes ? 0 : lane + 1)
        partial[lane] = alu_apply(task, i < lanes ? TS_MUL : TS_FMA, *walk_next(&a_walk),
                                  *walk_next(&b_walk), partial[lane]);
    for (int64_t lane = 1; lane < lanes; lane++)
        partial[0] = alu_apply(task, TS_ADD, partial[0], partial[lane], 0);

    LongOperation operation = long_operation_begin(task);
    long_operation_add(&operation, &a_region, 1, false);
    long_operation_add(&operation, &b_region, 1, false);
    task->operations += 2 * count - 1;
    Cycle multiply_adds = (divide_up(count, lanes) - 1) * alu_cycles(&task->machine->pe, TS_FMA);
    long_operation_run(&operation, multiply_adds + lanes);
    return (ts_word){partial[0]};
}
