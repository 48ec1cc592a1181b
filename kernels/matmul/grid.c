#include "kernels/matmul/grid.h"

Grid matmul_best_grid(int64_t rows, int64_t columns, int64_t parts) {
    Grid best = {1, 1};
    int64_t least_area = rows * columns, least_edge = rows + columns;
    for (int64_t down = 1; down <= ts_smaller(parts, rows); down++) {
        Grid grid = {down, ts_smaller(parts / down, columns)};
        int64_t height = ts_divide_up(rows, down), width = ts_divide_up(columns, grid.across);
        // Shorter edges are worth a little more work.
        if (height * width + 2 * (height + width) < least_area + 2 * least_edge) {
            best = grid;
            least_area = height * width;
            least_edge = height + width;
        }
    }
    return best;
}

int64_t matmul_granule(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t of_inputs = ts_block_of(ts_type_of(plan, "problem.type"));
    int64_t of_output = ts_block_of(ts_type_of(plan, "problem.output_type"));
    int64_t tile = ts_larger(ts_larger(machine->matrix_rows, machine->matrix_columns), 1);
    return size_rounded_up(tile, ts_larger(of_inputs, of_output));
}
