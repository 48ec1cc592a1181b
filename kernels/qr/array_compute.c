// The compute tiles of the systolic QR.
#include "kernels/qr/array.h"
#include "kernels/qr/rotation.h"

static void pass_words(ts_task *task, ts_channel *from, ts_channel *to, int64_t count) {
    TS_APPLY(task, count, TS_MOVE, ts_to(to), ts_from(from));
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
        for (int64_t part = 0; part < qr->width; part++)
            element[part] = ts_receive(task, tile->in[phase->flow]);
        Rotation rotation = row == 0 ? rotation_fully(task, qr->width, &pivot, element, &weight)
                                     : rotation_for(task, qr->width, &pivot, element, &weight);
        if (row && sends_weights)
            ts_send(task, tile->out[phase->flow], weight);
        if (row)
            ts_send_count(task, east, !rotation.is_full);
        ts_span words = rotation_words(qr->width, rotation.is_full);
        for (int64_t i = words.first; i < ts_end(words); i++)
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

static Rotor rotor_of(const Tile *tile, const Phase *phase) {
    Direction across = phase->work == COMPUTE_ROTATIONS ? EAST : WEST;
    return (Rotor){tile->array->qr.width, phase->work == UNDO_ROTATIONS,
                   tile->in[phase->flow], tile->out[phase->flow],
                   tile->in[across],      .rotations_out = tile->out[across]};
}

// The length of the next run of fast rotations, or 0 before a full one.
static int64_t pass_run_length(ts_task *task, const Rotor *rotor) {
    int32_t length = ts_receive_count(task, rotor->rotations_in);
    if (rotor->rotations_out)
        ts_send_count(task, rotor->rotations_out, length);
    return length;
}

static void rotate_rows(ts_task *task, Rotor *rotor, int64_t rows) {
    for (int64_t run; rows > 0; rows -= ts_larger(run, 1)) {
        run = pass_run_length(task, rotor);
        if (run > 1)
            rotation_apply_run(task, rotor, run);
        else
            rotation_apply(task, rotor, run == 0);
    }
}

// A tile past the last column of the matrix has no rows.
static void forward_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    Rotor rotor = rotor_of(tile, phase);
    int64_t full = rotation_words(rotor.width, true).count;
    int64_t fast = rotation_words(rotor.width, false).count;
    pass_words(task, rotor.rotations_in, rotor.rotations_out, rotor.undoes ? 1 : full);
    for (int64_t rows = qr_rows_below(tile, phase), run; rows > 0; rows -= ts_larger(run, 1)) {
        run = pass_run_length(task, &rotor);
        pass_words(task, rotor.rotations_in, rotor.rotations_out, run ? run * fast : full);
    }
    pass_words(task, rotor.rotations_in, rotor.rotations_out, rotor.undoes ? full : 1);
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
    rotor.rows_out = NULL;
    rotation_apply(task, &rotor, true);
    rotor.rows_out = tile->out[phase->flow];
    rotate_rows(task, &rotor, qr_rows_below(tile, phase));
    ts_word scale = pass_scale(task, &rotor);
    for (int64_t part = 0; part < rotor.width; part++)
        rotor.x[part] = ts_mul(task, rotor.x[part], scale);
    send_result(task, tile, phase, rotor.x);
}

// The pivot row starts as a row of the identity, and leaves after all the others.
static void undo_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    Rotor rotor = rotor_of(tile, phase);
    ts_word scale = pass_scale(task, &rotor);
    if (phase->columns.first + tile->column == phase->pivots.first + phase->rank)
        rotor.x[0] = scale;
    rotate_rows(task, &rotor, qr_rows_below(tile, phase));
    rotor.rows_in = NULL;
    rotation_apply(task, &rotor, true);
}

// The last block may have fewer pivots than the array has rows.
static void pass_rows_of_q(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    if (tile->column < phase->columns.count)
        pass_words(task, tile->in[phase->flow], tile->out[phase->flow],
                   (qr->m - ts_end(phase->pivots)) * qr->width);
}

static void take_part(ts_task *task, const Tile *tile, const Phase *phase) {
    bool computes = phase->work == COMPUTE_ROTATIONS, has_pivot = phase->rank < phase->pivots.count;
    if (computes && (!has_pivot || tile->column < phase->rank))
        stay_below_diagonal(task, tile, phase);
    else if (!has_pivot)
        pass_rows_of_q(task, tile, phase);
    else if (tile->column >= phase->columns.count)
        forward_rotations(task, tile, phase);
    else if (computes && tile->column == phase->rank)
        compute_rotations(task, tile, phase);
    else if (phase->work == UNDO_ROTATIONS)
        undo_rotations(task, tile, phase);
    else
        apply_rotations(task, tile, phase);
}

void qr_run_compute_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, take_part);
}
