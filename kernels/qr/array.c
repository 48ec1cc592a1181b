// The order of the systolic QR's phases, which every tile follows.
#include "kernels/qr/array.h"

static void flush(ts_task *task, const Tile *tile) {
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (tile->out[direction])
            ts_flush(task, tile->out[direction]);
}

static void run_matrix(ts_task *task, const Tile *tile, TakePart *take_part, int64_t matrix) {
    const Array *array = tile->array;
    for (int64_t step = 0; step < array->blocks * (array->qr.q ? 2 : 1); step++) {
        bool undoes = step >= array->blocks;
        int64_t block = undoes ? 2 * array->blocks - 1 - step : step;
        Phase phase = {undoes ? UNDO_ROTATIONS : COMPUTE_ROTATIONS,
                       block,
                       ts_piece(array->qr.n, array->r, block),
                       .flow = block % 2 == undoes ? DOWN : UP,
                       .rank = block % 2 ? array->r - 1 - tile->row : tile->row,
                       .matrix = matrix};
        for (int64_t other = block; other < array->blocks; other++) {
            phase.columns = ts_piece(array->qr.n, array->r, other);
            take_part(task, tile, &phase);
            flush(task, tile);
            phase.work = undoes ? UNDO_ROTATIONS : APPLY_ROTATIONS;
        }
    }
}

void qr_run_phases(ts_task *task, const Tile *tile, TakePart *take_part) {
    ts_span matrices = tile->array->matrices;
    for (int64_t matrix = matrices.first; matrix < ts_end(matrices); matrix++)
        run_matrix(task, tile, take_part, matrix);
}
