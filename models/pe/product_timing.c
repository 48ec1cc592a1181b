// Either unit keeps a block of sums in registers while all their terms go by. So it reads a once
// for each block across the result, and b once for each block down it.
#include "models/pe/product_timing.h"

#include "models/pe/long_operation.h"
#include "sim/arithmetic.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t rows, columns;
} Extent;

// Registers hold the block whichever way it lies, so it is read along its shorter stride.
static Region in_memory_order(ts_view view) {
    if (llabs(view.stride[1]) < llabs(view.stride[0]) && view.count[1] > 1 && view.stride[1])
        view = ts_transposed(view);
    return region_of_view(&view);
}

// ---- The vector unit ----

// The edge of the block of results that stays in registers, beside a row and a column of operands.
static int64_t register_tile(const PeSpec *pe) {
    int64_t edge = 8;
    while (edge > 1 && edge * (edge + 2) > pe->register_words)
        edge--;
    return edge;
}

// Adds the arithmetic of `sums` sums of `terms` products each. As many as fit in registers go on
// side by side, and each waits only for its own last term.
static void add_sums(LongOperation *operation, Arithmetic arithmetic, int64_t sums, int64_t terms,
                     bool starts_empty) {
    const PeSpec *pe = &operation->task->machine->pe;
    InstructionKind multiply = arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY);
    InstructionKind multiply_add = arithmetic_kind(arithmetic, INSTRUCTION_MULTIPLY_ADD);
    int64_t multiplies = starts_empty && terms, multiply_adds = terms - multiplies;
    int64_t edge = register_tile(pe);
    int64_t rounds = divide_up(sums, MAX(edge * edge, arithmetic_lanes(pe, arithmetic)));
    demand_add(&operation->demand, pe, multiply,
               timing_instruction_count(pe, multiply, sums, arithmetic.bits) * multiplies);
    demand_add(&operation->demand, pe, multiply_add,
               timing_instruction_count(pe, multiply_add, sums, arithmetic.bits) * multiply_adds);
    operation->demand.chain = rounds * (timing_chain_of(pe, multiply, multiplies) +
                                        timing_chain_of(pe, multiply_add, multiply_adds));
}

static void add_numbers(LongOperation *operation, Arithmetic arithmetic, ts_view view,
                        int64_t times, bool writes) {
    Region region = in_memory_order(view);
    long_operation_add_numbers(operation, arithmetic, &region, times, writes);
}

static void add_on_vector_unit(LongOperation *operation, const Product *product, Extent result) {
    const ts_task *task = operation->task;
    Arithmetic arithmetic = arithmetic_of(task, product->a.buffer->type);
    int64_t edge = register_tile(&task->machine->pe);
    add_numbers(operation, arithmetic, product->a, divide_up(result.columns, edge), false);
    add_numbers(operation, arithmetic, product->b, divide_up(result.rows, edge), false);
    if (product->addend.buffer)
        add_numbers(operation, arithmetic, product->addend, 1, false);
    add_numbers(operation, arithmetic, product->result, 1, true);
    add_sums(operation, arithmetic, result.rows * result.columns, product->a.count[0],
             !product->addend.buffer);
}

// ---- The matrix unit ----

// How many blocks of sums lie down and across a result of so many tiles, in the shape that leaves
// the least to read.
static Extent count_blocks(const MatrixUnitSpec *unit, Extent tiles) {
    Extent best = tiles;
    int64_t least = INT64_MAX;
    for (int64_t high = 1; high <= MIN(unit->sum_tiles, tiles.rows); high++) {
        Extent blocks = {divide_up(tiles.rows, high),
                         divide_up(tiles.columns, unit->sum_tiles / high)};
        int64_t read =
            blocks.columns * tiles.rows * unit->rows + blocks.rows * tiles.columns * unit->columns;
        if (read < least) {
            least = read;
            best = blocks;
        }
    }
    return best;
}

// Returns how many bytes.
static int64_t add_bytes(LongOperation *operation, ts_view view, int64_t times, bool writes) {
    Region region = in_memory_order(view);
    long_operation_add(operation, &region, times, writes);
    return region_bytes(&region) * times;
}

// The unit converts what it reads and writes as it goes. A part of a tile costs a whole one.
static void add_on_matrix_unit(LongOperation *operation, const Product *product, Extent result) {
    const MatrixUnitSpec *unit = &operation->task->machine->pe.matrix;
    NumberType type = product->a.buffer->type;
    Extent tiles = {divide_up(result.rows, unit->rows), divide_up(result.columns, unit->columns)};
    int64_t terms = round_up(product->a.count[0], matrix_unit_depth(unit, type));
    int64_t multiply_adds = tiles.rows * unit->rows * tiles.columns * unit->columns * terms;
    operation->demand.matrix =
        divide_up(multiply_adds, matrix_unit_rate(unit, type)) * unit->passes;
    operation->task->matrix_peak = matrix_unit_peak(unit, type);

    Extent blocks = count_blocks(unit, tiles);
    int64_t bytes = add_bytes(operation, product->a, blocks.columns, false);
    bytes += add_bytes(operation, product->b, blocks.rows, false);
    if (unit->operand_bytes_per_cycle > 0) {
        operation->demand.operands = (Cycle)ceil((double)bytes / unit->operand_bytes_per_cycle);
        operation->issued_bytes[false] = 0;
    }
    if (product->addend.buffer)
        add_bytes(operation, product->addend, 1, false);
    add_bytes(operation, product->result, 1, true);
}

void product_spend_time(ts_task *task, const Product *product) {
    Extent result = {product->result.count[1], product->result.count[0]};
    int64_t terms = product->a.count[0], sums = result.rows * result.columns;
    task->operations += sums * (2 * terms - (terms && !product->addend.buffer));

    LongOperation operation = long_operation_begin(task);
    if (arithmetic_matrix_rate(task, product->a.buffer->type))
        add_on_matrix_unit(&operation, product, result);
    else
        add_on_vector_unit(&operation, product, result);
    long_operation_run(&operation);
}
