// What each tile of array.h does.
#include "kernels/solve/array.h"

#include "kernels/solve/pivot.h"

typedef struct {
    int64_t system;
    ts_span rows, columns; // of x, in the order in which they are solved
} Phase;

static int64_t phase_count(const Array *array) {
    return array->systems * ts_divide_up(array->length, array->columns) *
           ts_divide_up(array->problem.n, array->rows);
}

static Phase phase_at(const Array *array, int64_t number) {
    int64_t down = ts_divide_up(array->problem.n, array->rows);
    int64_t across = ts_divide_up(array->length, array->columns);
    return (Phase){number / down / across, ts_piece(array->problem.n, array->rows, number % down),
                   ts_piece(array->length, array->columns, number / down % across)};
}

// At x's edge, some tiles have nothing to do.
static bool takes_part(const Tile *tile, Phase phase) {
    return tile->row < phase.rows.count && tile->column < phase.columns.count;
}

static void flush(ts_task *task, ts_channel *channel) {
    if (channel)
        ts_flush(task, channel);
}

// ---- Compute tiles ----

// A real one has no `im`.
static ts_complex_reg emit_receive(ts_body *body, int64_t parts, ts_channel *from,
                                   ts_channel *next) {
    ts_word *re = TS_EMIT(body, TS_MOVE, ts_pass(from, next));
    return (ts_complex_reg){re, parts == 2 ? TS_EMIT(body, TS_MOVE, ts_pass(from, next)) : NULL};
}

// The pivot comes before its row, so that the tiles below need not wait for its divides.
static void receive_pivot(ts_task *task, const Tile *tile, ts_channel *east, ts_word *pivot) {
    ts_operand results[PIVOT_MOST_WORDS];
    for (int word = 0; word < PIVOT_MOST_WORDS; word++)
        results[word] = ts_reg(&pivot[word]);
    ts_body body;
    body.count = 0;
    ts_complex_reg d = emit_receive(&body, tile->array->problem.parts, tile->west, east);
    pivot_emit_inverse(task, &body, d, results);
    ts_body_run(task, &body, 1);
}

static void subtract_terms(ts_task *task, const Tile *tile, ts_channel *east, ts_channel *south,
                           int64_t terms, ts_word *sum) {
    const Solve *p = &tile->array->problem;
    ts_operand a = ts_pass(tile->west, east), x = ts_pass(tile->north, south);
    ts_operand re = ts_reg(&sum[0]), im = ts_reg(&sum[1]);
    if (p->parts == 1) {
        TS_APPLY(task, terms, TS_FMS, re, a, x, re);
        return;
    }
    ts_word a_re, a_im, x_re, x_im;
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&a_re), a),
        TS_STEP(TS_MOVE, ts_reg(&x_re), x),
        TS_STEP(TS_FMS, re, ts_reg(&a_re), ts_reg(&x_re), re),
        TS_STEP(TS_MOVE, ts_reg(&x_im), x),
        TS_STEP(TS_FMS, im, ts_reg(&a_re), ts_reg(&x_im), im),
        TS_STEP(TS_MOVE, ts_reg(&a_im), a),
        TS_STEP(p->is_conjugate ? TS_FMS : TS_FMA, re, ts_reg(&a_im), ts_reg(&x_im), re),
        TS_STEP(p->is_conjugate ? TS_FMA : TS_FMS, im, ts_reg(&a_im), ts_reg(&x_re), im),
    };
    ts_stream(task, terms, steps, TS_COUNT(steps));
}

static void send_quotient(ts_task *task, const Tile *tile, ts_channel *south, ts_word *sum,
                          const ts_word *pivot) {
    const Solve *p = &tile->array->problem;
    ts_body body;
    body.count = 0;
    ts_complex_reg rest = {&sum[0], p->parts == 2 ? &sum[1] : NULL};
    ts_complex_reg x = pivot_emit_quotient(&body, rest, pivot, p->is_conjugate);
    for (int64_t part = 0; part < p->parts; part++) {
        ts_operand word = ts_tee(ts_reg(part ? x.im : x.re), south);
        ts_emit(&body, &TS_STEP(TS_MOVE, ts_to(tile->results[part]), word));
    }
    ts_body_run(task, &body, 1);
}

static void solve_element(ts_task *task, const Tile *tile, Phase phase) {
    int64_t parts = tile->array->problem.parts, rows_below = phase.rows.count - tile->row - 1;
    ts_channel *east = tile->column + 1 < phase.columns.count ? tile->east : NULL;
    ts_channel *south = rows_below ? tile->south : NULL;
    ts_word sum[2] = {{0}}, pivot[PIVOT_MOST_WORDS];
    receive_pivot(task, tile, east, pivot);
    // The first element of b is its own, and the others are for the tiles below.
    for (int64_t part = 0; part < parts; part++)
        sum[part] = ts_receive(task, tile->north);
    TS_APPLY(task, rows_below * parts, TS_MOVE, ts_to(south), ts_from(tile->north));
    subtract_terms(task, tile, east, south, phase.rows.first + tile->row, sum);
    flush(task, east);
    send_quotient(task, tile, south, sum, pivot);
    flush(task, south);
}

void solve_run_compute_tile(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    for (int64_t number = 0; number < phase_count(tile->array); number++)
        if (takes_part(tile, phase_at(tile->array, number)))
            solve_element(task, tile, phase_at(tile->array, number));
}

// ---- Memory tiles ----

static ts_patch rows_in_order(const Solve *p, ts_patch patch) {
    if (p->is_backward) {
        patch.offset += (patch.rows - 1) * patch.pitch;
        patch.pitch = -patch.pitch;
    }
    return patch;
}

static void send_patch(ts_task *task, ts_channel *channel, ts_patch patch) {
    if (patch.rows && patch.columns)
        TS_APPLY(task, patch.rows * patch.columns * patch.parts, TS_MOVE, ts_to(channel),
                 ts_in(ts_patch_view(patch)));
}

void solve_run_west_tile(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Solve *p = &tile->array->problem;
    for (int64_t number = 0; number < phase_count(tile->array); number++) {
        Phase phase = phase_at(tile->array, number);
        if (!takes_part(tile, phase))
            continue;
        ts_patch t = rows_in_order(p, solve_matrix(p, &p->a, phase.system));
        t = ts_patch_transposed(rows_in_order(p, ts_patch_transposed(t)));
        ts_span row = {phase.rows.first + tile->row, 1};
        send_patch(task, tile->east, ts_crop(t, row, row));
        send_patch(task, tile->east, ts_crop(t, row, (ts_span){0, row.first}));
        ts_flush(task, tile->east);
    }
}

// The elements of b or x that a north tile's column has in a phase.
static ts_patch elements_of(const Tile *tile, const Stack *stack, Phase phase) {
    const Solve *p = &tile->array->problem;
    int64_t column = phase.columns.first + tile->column;
    ts_patch matrix = solve_matrix(p, stack, phase.system + column / p->columns);
    return ts_crop(rows_in_order(p, matrix), phase.rows, (ts_span){column % p->columns, 1});
}

static ts_patch solved_rows(const Tile *tile, ts_span rows) {
    const Solve *p = &tile->array->problem;
    return rows_of_patch(ts_dense(tile->solved, p->n, 1, p->parts), rows);
}

// Only a phase that has others beneath it needs its results kept.
static void store_results(ts_task *task, const Tile *tile, Phase phase) {
    const Solve *p = &tile->array->problem;
    ts_patch x = elements_of(tile, &(Stack){.whole = p->x}, phase);
    ts_patch solved = solved_rows(tile, phase.rows);
    for (ts_span row = {0, 1}; row.first < phase.rows.count; row.first++) {
        const Tile *from = tile->first_of_column + row.first * tile->array->columns;
        ts_body body;
        body.count = 0;
        ts_complex_reg result = {.re = TS_EMIT(&body, TS_MOVE, ts_from(from->results[0]))};
        if (p->parts == 2)
            result.im = TS_EMIT(&body, TS_MOVE, ts_from(from->results[1]));
        emit_element_store(&body, rows_of_patch(x, row), result);
        if (ts_end(phase.rows) < p->n)
            emit_element_store(&body, rows_of_patch(solved, row), result);
        ts_body_run(task, &body, 1);
    }
}

// The last phase's results are this one's last terms, so they are stored only when all the earlier
// terms have been sent.
void solve_run_north_tile(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    Phase last = {0};
    for (int64_t number = 0; number < phase_count(array); number++) {
        Phase phase = phase_at(array, number);
        if (!takes_part(tile, phase))
            continue;
        ts_span newest = phase.rows.first ? last.rows : (ts_span){0, 0};
        send_patch(task, tile->south, elements_of(tile, &array->problem.b, phase));
        send_patch(task, tile->south, solved_rows(tile, (ts_span){0, newest.first}));
        ts_flush(task, tile->south);
        store_results(task, tile, last);
        send_patch(task, tile->south, solved_rows(tile, newest));
        ts_flush(task, tile->south);
        last = phase;
    }
    store_results(task, tile, last);
}
