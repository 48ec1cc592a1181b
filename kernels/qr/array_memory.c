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
    if (tensor) {
        rows.first += phase->matrix * (tensor == qr->r ? qr->n : qr->m);
        return qr_patch(qr, tensor, qr->n, rows, (ts_span){phase->columns.first + tile->column, 1});
    }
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
    bool forms_q = phase->work == UNDO_ROTATIONS;
    if (forms_q && feeds)
        feed_q(task, tile, phase);
    else if (forms_q)
        collect_q(task, tile, phase);
    else if (feeds)
        feed(task, tile, phase);
    else
        collect(task, tile, phase);
}

void qr_run_column_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, serve_column);
}

// A pivot row's rotations, each in a slot with room for a full one. Slot 0 has the one that starts
// the pivot row, and its scale follows the last. `runs` has a count for each slot: 0 for a full
// rotation and, at both ends of a run of fast ones, the run's length.
typedef struct {
    ts_buffer *store;
    ts_buffer *runs;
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

static void mark_run(ts_task *task, const Slots *slots, ts_span run) {
    if (run.count == 0)
        return;
    ts_store_count(task, slots->runs, run.first, (int32_t)run.count);
    ts_store_count(task, slots->runs, ts_end(run) - 1, (int32_t)run.count);
}

static void keep_rotation(ts_task *task, ts_channel *channel, const Slots *slots, int64_t slot,
                          bool is_full) {
    receive_view(task, channel, words_of(slots, slot, rotation_words(slots->width, is_full)));
}

static void keep_rotations(ts_task *task, ts_channel *channel, const Slots *slots) {
    keep_rotation(task, channel, slots, slots->first, true);
    ts_span run = {slots->first + 1, 0};
    for (int64_t slot = slots->first + 1; slot <= slots->last; slot++) {
        bool is_full = ts_receive_count(task, channel) == 0;
        keep_rotation(task, channel, slots, slot, is_full);
        if (is_full) {
            mark_run(task, slots, run);
            ts_store_count(task, slots->runs, slot, 0);
            run = (ts_span){slot + 1, 0};
        } else {
            run.count++;
        }
    }
    receive_view(task, channel, scale_of(slots));
    mark_run(task, slots, run);
}

// The step from one slot to the next. Backwards, b also goes before a.
typedef enum { BACKWARDS = -1, FORWARDS = 1 } Way;

// Sends a and b of `count` rotations, from `slot` on.
static void send_coefficients(ts_task *task, ts_channel *channel, const Slots *slots, int64_t slot,
                              int64_t count, Way way) {
    int64_t width = slots->width;
    ts_span a = {ROTATION_SCALES, width}, b = {ts_end(a), width};
    ts_view first = words_of(slots, slot, way == FORWARDS ? a : b);
    ts_view both = ts_repeat(first, 2, way * width);
    send_view(task, channel, ts_repeat(both, count, way * slot_words(slots)));
}

static void send_full_rotation(ts_task *task, ts_channel *channel, const Slots *slots, int64_t slot,
                               Way way) {
    send_view(task, channel, words_of(slots, slot, (ts_span){0, ROTATION_SCALES}));
    send_coefficients(task, channel, slots, slot, 1, way);
}

static void send_runs(ts_task *task, ts_channel *channel, const Slots *slots, Way way) {
    int64_t slot = way == FORWARDS ? slots->first + 1 : slots->last;
    while (slot > slots->first && slot <= slots->last) {
        int32_t fast_ones = ts_load_count(task, slots->runs, slot);
        ts_send_count(task, channel, fast_ones);
        if (fast_ones > 0)
            send_coefficients(task, channel, slots, slot, fast_ones, way);
        else
            send_full_rotation(task, channel, slots, slot, way);
        slot += way * ts_larger(fast_ones, 1);
    }
}

// Forming q needs every block's rotations. Otherwise each block's replace the last one's.
static void serve_rotations(ts_task *task, const Tile *tile, const Phase *phase) {
    const Qr *qr = &tile->array->qr;
    if (phase->rank >= phase->pivots.count)
        return;
    int64_t first = qr->q ? phase->block * (qr->m + 1) : 0;
    Slots slots = {tile->store, tile->runs, qr->width, first, first + qr_rows_below(tile, phase)};
    ts_channel *west = tile->out[WEST];
    if (phase->work == COMPUTE_ROTATIONS) {
        keep_rotations(task, tile->in[EAST], &slots);
    } else if (phase->work == APPLY_ROTATIONS) {
        send_full_rotation(task, west, &slots, first, FORWARDS);
        send_runs(task, west, &slots, FORWARDS);
        send_view(task, west, scale_of(&slots));
    } else {
        send_view(task, west, scale_of(&slots));
        send_runs(task, west, &slots, BACKWARDS);
        send_full_rotation(task, west, &slots, first, BACKWARDS);
    }
}

void qr_run_rotation_tile(ts_task *task, const void *tile) {
    qr_run_phases(task, tile, serve_rotations);
}
