// The memory tiles of the systolic QR: those that keep columns, and those that keep rotations.
#include "kernels/qr/array.h"
#include "kernels/qr/rotation.h"

static const ts_operand zero = {.kind = TS_WORD};

static void send_view(ts_task *task, ts_channel *channel, ts_view view) {
    TS_APPLY(task, view.count[0] * view.count[1] * view.count[2], TS_MOVE, ts_to(channel),
             ts_in(view));
}

static void receive_view(ts_task *task, ts_channel *channel, ts_view view) {
    TS_APPLY(task, view.count[0] * view.count[1], TS_MOVE, ts_in(view), ts_from(channel));
}

// Rows of the tile's column in this phase: in a tensor or, if that is NULL, in its own store.
static ts_view column_in(ts_buffer *tensor, const Tile *tile, const Phase *phase, ts_span rows) {
    const Array *array = tile->array;
    const Qr *qr = &array->qr;
    if (tensor)
        return qr_patch(qr, tensor, qr->n, rows, (ts_span){phase->columns.first + tile->column, 1});
    rows.first += phase->columns.first / array->r * qr->m;
    return qr_patch(qr, tile->store, 1, rows, (ts_span){0, 1});
}

static ts_view last_row_first(ts_view rows) {
    rows.offset += (rows.count[1] - 1) * rows.stride[1];
    rows.stride[1] = -rows.stride[1];
    return rows;
}

static void feed(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    ts_channel *channel = tile->out[phase->flow];
    ts_span rows = qr_between(phase->pivots.first, qr->m);
    ts_view column = column_in(phase->block ? NULL : qr->a, tile, phase, rows);
    if (phase->work == APPLY_ROTATIONS || tile->column > 0) {
        send_view(task, channel, column);
        return;
    }
    ts_view real_parts = ts_strided(column.buffer, column.offset, rows.count, column.stride[1]);
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_to(channel),
                phase->block ? ts_in(ts_range(tile->weights, rows.first, rows.count))
                             : ts_each(ts_constant(task, 1))),
        TS_STEP(TS_MOVE, ts_to(channel), ts_in(real_parts)),
        TS_STEP(TS_MOVE, ts_to(channel), ts_in(ts_shifted(real_parts, 1))),
    };
    ts_stream(task, rows.count, steps, 1 + (int)qr->width);
}

// The weights leave the array by its last column, and the next block needs them at its first.
static void keep_weights(ts_task *task, const Tile *tile, const Phase *phase, ts_span rows) {
    bool is_last = tile->column == tile->array->r - 1;
    if (tile->column == 0)
        receive_view(task, tile->in[is_last ? phase->flow : WEST],
                     ts_range(tile->weights, rows.first, rows.count));
    else if (is_last)
        TS_APPLY(task, rows.count, TS_MOVE, ts_to(tile->out[WEST]), ts_from(tile->in[phase->flow]));
}

static void collect(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    ts_channel *channel = tile->in[phase->flow];
    ts_span rows = qr_between(ts_end(phase->pivots), qr->m), results = phase->pivots;
    if (phase->work == APPLY_ROTATIONS) {
        receive_view(task, channel, column_in(NULL, tile, phase, rows));
    } else {
        results.count = tile->column + 1;
        ts_span zeros = qr_between(ts_end(results), qr->n);
        TS_APPLY(task, zeros.count * qr->width, TS_MOVE,
                 ts_in(column_in(qr->r, tile, phase, zeros)), zero);
        if (ts_end(phase->pivots) < qr->n)
            keep_weights(task, tile, phase, rows);
    }
    receive_view(task, channel, column_in(qr->r, tile, phase, results));
}

// Below its own block, a column of the identity is zero.
static void feed_q(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    ts_span rows = qr_between(ts_end(phase->pivots), qr->m);
    bool is_new = phase->columns.first == phase->pivots.first;
    TS_APPLY(task, rows.count * qr->width, TS_MOVE, ts_to(tile->out[phase->flow]),
             is_new ? zero : ts_in(last_row_first(column_in(NULL, tile, phase, rows))));
}

static void collect_q(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    ts_span rows = qr_between(phase->pivots.first, qr->m);
    receive_view(task, tile->in[phase->flow],
                 last_row_first(column_in(phase->block ? NULL : qr->q, tile, phase, rows)));
}

static void serve_column(ts_task *task, const Tile *tile, const Phase *phase) {
    bool feeds = tile->out[phase->flow];
    if (tile->column >= phase->columns.count)
        return;
    if (phase->work == UNDO_ROTATIONS)
        (feeds ? feed_q : collect_q)(task, tile, phase);
    else
        (feeds ? feed : collect)(task, tile, phase);
}

void qr_run_column_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, serve_column);
}

// A pivot row's rotations, each in a slot with room for a full one. Slot 0 has the one that starts
// the pivot row, and its scale follows the last.
typedef struct {
    ts_buffer *store;
    bool *is_full;
    int64_t width, first, last;
} Slots;

static int64_t slot_words(const Slots *slots) {
    return rotation_words(slots->width, true).count;
}

static ts_view words_of(const Slots *slots, int64_t slot, ts_span words) {
    return ts_range(slots->store, slot * slot_words(slots) + words.first, words.count);
}

static ts_view scale_of(const Slots *slots) {
    return words_of(slots, slots->last + 1, (ts_span){0, 1});
}

static void keep_rotations(ts_task *task, ts_channel *channel, const Slots *slots) {
    for (int64_t slot = slots->first; slot <= slots->last; slot++) {
        bool is_full = slot == slots->first || ts_receive_count(task, channel) == 0;
        slots->is_full[slot] = is_full;
        receive_view(task, channel, words_of(slots, slot, rotation_words(slots->width, is_full)));
    }
    receive_view(task, channel, scale_of(slots));
}

// Sends `count` rotations from `slot` on. With a `way` of -1 they go backwards, b before a.
static void send_rotations(ts_task *task, ts_channel *channel, const Slots *slots, int64_t slot,
                           int64_t count, int64_t way) {
    int64_t width = slots->width;
    if (slots->is_full[slot])
        send_view(task, channel, words_of(slots, slot, (ts_span){0, ROTATION_SCALES}));
    ts_view first = words_of(slots, slot, (ts_span){ROTATION_SCALES + (way < 0) * width, width});
    send_view(task, channel,
              ts_repeat(ts_repeat(first, 2, way * width), count, way * slot_words(slots)));
}

static void send_runs(ts_task *task, ts_channel *channel, const Slots *slots, int64_t way) {
    int64_t slot = way > 0 ? slots->first + 1 : slots->last;
    for (int64_t left = slots->last - slots->first, run; left > 0; left -= run, slot += way * run) {
        int32_t fast_ones = 0;
        while (fast_ones < left && !slots->is_full[slot + way * fast_ones])
            fast_ones++;
        ts_send_count(task, channel, fast_ones);
        run = ts_larger(fast_ones, 1);
        send_rotations(task, channel, slots, slot, run, way);
    }
}

// Forming q needs every block's rotations. Otherwise each block's replace the last one's.
static void serve_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    if (phase->rank >= phase->pivots.count)
        return;
    int64_t first = qr->q ? phase->block * (qr->m + 1) : 0;
    Slots slots = {tile->store, tile->is_full, qr->width, first,
                   first + qr_rows_below(tile, phase)};
    ts_channel *west = tile->out[WEST];
    if (phase->work == COMPUTE_ROTATIONS) {
        keep_rotations(task, tile->in[EAST], &slots);
    } else if (phase->work == APPLY_ROTATIONS) {
        send_rotations(task, west, &slots, first, 1, 1);
        send_runs(task, west, &slots, 1);
        send_view(task, west, scale_of(&slots));
    } else {
        send_view(task, west, scale_of(&slots));
        send_runs(task, west, &slots, -1);
        send_rotations(task, west, &slots, first, 1, -1);
    }
}

void qr_run_rotation_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, serve_rotations);
}
