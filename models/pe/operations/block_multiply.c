// The block multiply: its rules, its time and its plain values.
#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"
#include "models/shortcuts/block_bulk.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

// The edge of the block of results that stays in registers, beside a row and a column of operands.
static int64_t register_tile(const PeSpec *pe) {
    int64_t edge = 8;
    while (edge > 1 && edge * (edge + 2) > pe->register_words)
        edge--;
    return edge;
}

static int64_t index_of(const ts_view *view, int64_t row, int64_t column) {
    return view->offset + row * view->stride[1] + column * view->stride[0];
}

static float element(const ts_view *view, int64_t row, int64_t column) {
    return buffer_load(view->buffer, index_of(view, row, column));
}

static void multiply_plainly(ts_task *task, const ts_view *c, ts_update update, const ts_view *a,
                             const ts_view *b) {
    ts_op later_op = update == TS_SUBTRACT ? TS_FMS : TS_FMA;
    ts_op first_op = update == TS_SET ? TS_MUL : later_op;
    for (int64_t i = 0; i < c->count[1]; i++) {
        for (int64_t j = 0; j < c->count[0]; j++) {
            float sum = update == TS_SET ? 0 : element(c, i, j);
            for (int64_t k = 0; k < a->count[0]; k++)
                sum = alu_apply(task, k ? later_op : first_op, element(a, i, k), element(b, k, j),
                                sum);
            buffer_store(c->buffer, index_of(c, i, j), sum);
        }
    }
}

// Adds the arithmetic of `sums` sums of `terms` products each. As many as fit in registers go on
// side by side, and each waits only for its own last term.
static void add_sums(LongOperation *operation, int64_t sums, int64_t terms, bool starts_empty) {
    const PeSpec *pe = &operation->task->machine->pe;
    int64_t multiplies = starts_empty && terms, multiply_adds = terms - multiplies;
    int64_t vectors = timing_instruction_count(pe, INSTRUCTION_MULTIPLY_ADD, sums, WORD_BITS);
    int64_t edge = register_tile(pe), rounds = divide_up(sums, MAX(edge * edge, pe->lanes));
    demand_add(&operation->demand, pe, INSTRUCTION_MULTIPLY,
               timing_instruction_count(pe, INSTRUCTION_MULTIPLY, sums, WORD_BITS) * multiplies);
    demand_add(&operation->demand, pe, INSTRUCTION_MULTIPLY_ADD, vectors * multiply_adds);
    operation->demand.chain =
        rounds * (timing_chain_of(pe, INSTRUCTION_MULTIPLY, multiplies) +
                  timing_chain_of(pe, INSTRUCTION_MULTIPLY_ADD, multiply_adds));
    operation->task->operations += sums * (multiplies + 2 * multiply_adds);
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
    bool is_float32 = c.buffer->is_float32 && a.buffer->is_float32 && b.buffer->is_float32;
    if (!is_float32 || !alu_allows_bulk(task) || region_may_repeat(&c_region) ||
        !block_multiply_in_bulk(&c, update, &a, &b, task->machine->pe.fma))
        multiply_plainly(task, &c, update, &a, &b);

    Region a_read = in_memory_order(a), b_read = in_memory_order(b), c_read = in_memory_order(c);
    int64_t edge = register_tile(&task->machine->pe);
    LongOperation operation = long_operation_begin(task);
    long_operation_add_numbers(&operation, &a_read, divide_up(n, edge), false);
    long_operation_add_numbers(&operation, &b_read, divide_up(m, edge), false);
    if (update != TS_SET)
        long_operation_add_numbers(&operation, &c_read, 1, false);
    long_operation_add_numbers(&operation, &c_read, 1, true);
    add_sums(&operation, m * n, k, update == TS_SET);
    long_operation_run(&operation);
}
