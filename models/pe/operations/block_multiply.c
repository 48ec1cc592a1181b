// The block multiply: its rules and its plain values.
#include "models/pe/alu.h"
#include "models/pe/guard.h"
#include "models/pe/product_timing.h"
#include "models/shortcuts/block_bulk.h"
#include "models/shortcuts/block_typed.h"

#include <inttypes.h>
#include <string.h>

static Scalar element(const ts_task *task, const ts_view *view, int64_t row, int64_t column) {
    return scalar_load(task, view->buffer, view_index(view, row, column));
}

static void multiply_plainly(ts_task *task, const Product *product) {
    const ts_view *result = &product->result, *addend = &product->addend;
    ts_op later_op = product->subtracts ? TS_FMS : TS_FMA;
    ts_op first_op = addend->buffer ? later_op : TS_MUL;
    for (int64_t i = 0; i < result->count[1]; i++) {
        for (int64_t j = 0; j < result->count[0]; j++) {
            Scalar sum = addend->buffer ? element(task, addend, i, j) : (Scalar){0};
            for (int64_t k = 0; k < product->a.count[0]; k++)
                sum = alu_apply(task, k ? later_op : first_op, element(task, &product->a, i, k),
                                element(task, &product->b, k, j), sum);
            scalar_store(task, result->buffer, view_index(result, i, j), sum);
        }
    }
}

static bool is_in_place(const Product *product) {
    const ts_view *result = &product->result, *addend = &product->addend;
    return addend->buffer == result->buffer && addend->offset == result->offset &&
           memcmp(addend->stride, result->stride, sizeof result->stride) == 0;
}

// Returns false, having done nothing, if the plain loop must do it.
static bool multiply_in_bulk(ts_task *task, const Product *product) {
    bool is_float32 = scalar_is_as_stored(task, product->result.buffer) &&
                      product->a.buffer->is_float32 && product->b.buffer->is_float32;
    if (!is_float32 || (product->addend.buffer && !is_in_place(product)))
        return block_multiply_typed(task, product);
    return block_multiply_in_bulk(&product->result, product_update(product), &product->a,
                                  &product->b, task->machine->pe.fma);
}

static void expect_shapes(ts_task *task, const Product *product) {
    const ts_view *a = &product->a, *b = &product->b, *result = &product->result;
    int64_t m = result->count[1], n = result->count[0], k = a->count[0];
    if (a->count[1] != m || b->count[0] != n || b->count[1] != k ||
        a->count[2] * b->count[2] * result->count[2] != 1)
        task_fault(&task->core,
                   "it multiplies blocks of %" PRId64 " x %" PRId64 " and %" PRId64 " x %" PRId64
                   " into one of %" PRId64 " x %" PRId64,
                   a->count[1], k, b->count[1], b->count[0], m, n);
    const ts_view *addend = &product->addend;
    if (addend->buffer && memcmp(addend->count, result->count, sizeof result->count) != 0)
        task_fault(&task->core,
                   "it adds a block of %" PRId64 " x %" PRId64 " to a product of %" PRId64
                   " x %" PRId64,
                   addend->count[1], addend->count[0], m, n);
}

static void guard_operand(ts_task *task, const Region *result, const Region *operand) {
    if (regions_overlap(result, operand))
        task_fault(&task->core, "the result of a block multiply overlaps an operand, in '%s'",
                   result->buffer->name);
    guard_hazards(task, operand, false);
}

static void multiply(ts_task *task, const Product *product) {
    Region result = guard_view(task, &product->result, true);
    Region a = guard_view(task, &product->a, false), b = guard_view(task, &product->b, false);
    Region addend = product->addend.buffer ? guard_view(task, &product->addend, false) : result;
    expect_shapes(task, product);
    guard_hazards(task, &result, true);
    guard_operand(task, &result, &a);
    guard_operand(task, &result, &b);
    if (product->addend.buffer && !is_in_place(product))
        guard_operand(task, &result, &addend);

    bool allows_bulk = alu_allows_bulk(task) && !region_may_repeat(&result);
    if (alu_needs_values(task) && !(allows_bulk && multiply_in_bulk(task, product)))
        multiply_plainly(task, product);
    product_spend_time(task, product);
}

void ts_block_multiply(ts_task *task, ts_view c, ts_update update, ts_view a, ts_view b) {
    ts_view addend = update == TS_SET ? (ts_view){0} : c;
    multiply(task, &(Product){c, addend, a, b, .subtracts = update == TS_SUBTRACT});
}

void ts_block_multiply_add(ts_task *task, ts_view result, ts_view addend, ts_view a, ts_view b) {
    multiply(task, &(Product){result, addend, a, b, .subtracts = false});
}
