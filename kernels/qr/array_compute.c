// The compute tiles of the systolic QR.
#include "kernels/qr/array.h"
#include "kernels/qr/rotation.h"

static void pass_words(ts_task *task, ts_channel *from, ts_channel *to, int64_t count) {
    TS_APPLY(task, count, TS_MOVE, ts_to(to), ts_from(from));
}

static void receive_element(ts_task *task, ts_channel *channel, int64_t width, ts_word *element) {
    for (int64_t part = 0; part < width; part++)
        element[part] = ts_receive(task, channel);
}

// The finished rows of r follow the other rows out of the array, in order.
static void send_result(ts_task *task, const Tile *tile, const Phase *phase,
                        const ts_word *element) {
    int64_t width = tile->array->qr.width;
    pass_words(task, tile->in[phase->flow], tile->out[phase->flow], phase->rank * width);
    for (int64_t part = 0; part < width; part++)
        ts_send(task, tile->out[phase->flow], element[part]);
}

// A row's weight goes with it from one tile of the diagonal to the next, by way of the tile below.
static void compute_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    ts_channel *east = tile->out[EAST];
    bool sends_weights = phase->pivots.first + phase->rank + 1 < qr->n;
    Pivot pivot = {.weight = ts_constant(task, 1)};
    for (int64_t row = 0; row <= qr_rows_below(tile, phase); row++) {
        ts_word weight = ts_receive(task, tile->in[phase->rank ? EAST : phase->flow]), element[2];
        receive_element(task, tile->in[phase->flow], qr->width, element);
        Rotation rotation =
            (row ? rotation_for : rotation_fully)(task, qr->width, &pivot, element, &weight);
        if (row && sends_weights)
            ts_send(task, tile->out[phase->flow], weight);
        if (row)
            rotation_announce(task, east, 1, !rotation.is_full);
        for (int64_t i = 0; i < rotation_words(qr->width, rotation.is_full); i++)
            ts_send(task, east, rotation.words[i]);
    }
    ts_word scale = ts_sqrt(task, pivot.weight);
    ts_send(task, east, scale);
    send_result(task, tile, phase, (ts_word[2]){ts_mul(task, pivot.value, scale)});
}

static void stay_below_diagonal(ts_task *task, const Tile *tile, const Phase *phase) {
    ts_channel *in = tile->in[phase->flow];
    if (tile->column == phase->rank - 1 && phase->rank < phase->pivots.count)
        pass_words(task, in, tile->out[EAST], qr_rows_below(tile, phase) + 1);
    if (tile->column < phase->columns.count)
        pass_words(task, in, tile->out[phase->flow], (tile->column + 1) * tile->array->qr.width);
}

// A tile past the last column of the matrix has no rows, and only forwards the rotations.
static Rotor rotor_of(const Tile *tile, const Phase *phase) {
    Direction across = phase->work == COMPUTE_ROTATIONS ? EAST : WEST;
    bool has_rows = tile->column < phase->columns.count;
    return (Rotor){tile->array->qr.width,
                   phase->work == UNDO_ROTATIONS,
                   has_rows ? tile->in[phase->flow] : NULL,
                   tile->out[phase->flow],
                   tile->in[across],
                   .rotations_out = tile->out[across]};
}

static void rotate_fully(ts_task *task, Rotor *rotor, bool takes_row, bool gives_row) {
    Rotation full = rotation_pass_full(task, rotor);
    ts_word y[2] = {{0}};
    if (rotor->rows_in && takes_row)
        receive_element(task, rotor->rows_in, rotor->width, y);
    if (rotor->rows_in && gives_row)
        rotation_send_row(task, rotor, &full, y);
    if (rotor->rows_in && takes_row)
        rotation_update_pivot(task, rotor, &full, y);
}

// Rotations that are being computed come one at a time.
static void rotate_rows(ts_task *task, const Tile *tile, const Phase *phase, Rotor *rotor) {
    for (int64_t left = qr_rows_below(tile, phase), run; left > 0; left -= ts_larger(run, 1)) {
        run = rotation_await(task, rotor->rotations_in, rotor->rotations_out,
                             phase->work == COMPUTE_ROTATIONS ? 1 : left);
        if (!run)
            rotate_fully(task, rotor, true, true);
        else if (rotor->rows_in)
            rotation_apply_fast(task, rotor, run);
        else
            pass_words(task, rotor->rotations_in, rotor->rotations_out,
                       run * rotation_words(rotor->width, false));
    }
}

// What turns the pivot row, as it is kept, into its true value.
static ts_word pass_scale(ts_task *task, const Rotor *rotor) {
    ts_word scale;
    TS_APPLY(task, 1, TS_MOVE, ts_reg(&scale), ts_pass(rotor->rotations_in, rotor->rotations_out));
    return scale;
}

// The first row to reach a tile becomes its pivot row.
static void apply_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    Rotor rotor = rotor_of(tile, phase);
    rotate_fully(task, &rotor, true, false);
    rotate_rows(task, tile, phase, &rotor);
    ts_word scale = pass_scale(task, &rotor);
    if (!rotor.rows_in)
        return;
    for (int64_t part = 0; part < rotor.width; part++)
        rotor.x[part] = ts_mul(task, rotor.x[part], scale);
    send_result(task, tile, phase, rotor.x);
}

// The pivot row starts as a row of the identity, and leaves after all the others.
static void undo_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    Rotor rotor = rotor_of(tile, phase);
    if (phase->rank >= phase->pivots.count) {
        int64_t rows = tile->array->qr.m - qr_end(phase->pivots);
        if (rotor.rows_in)
            pass_words(task, rotor.rows_in, rotor.rows_out, rows * rotor.width);
        return;
    }
    ts_word scale = pass_scale(task, &rotor);
    if (phase->columns.first + tile->column == phase->pivots.first + phase->rank)
        rotor.x[0] = scale;
    rotate_rows(task, tile, phase, &rotor);
    rotate_fully(task, &rotor, false, true);
}

static void take_part(ts_task *task, const Tile *tile, const Phase *phase) {
    if (phase->work == UNDO_ROTATIONS)
        undo_rotations(task, tile, phase);
    else if (phase->work == APPLY_ROTATIONS)
        apply_rotations(task, tile, phase);
    else if (tile->column < phase->rank || phase->rank >= phase->pivots.count)
        stay_below_diagonal(task, tile, phase);
    else
        (tile->column == phase->rank ? compute_rotations : apply_rotations)(task, tile, phase);
}

void qr_run_compute_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, take_part);
}
