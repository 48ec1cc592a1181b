#include "kernels/cholesky/factor.h"

PanelRoomSizes factor_room_sizes(int64_t columns, int64_t rows_beneath, int64_t parts) {
    return (PanelRoomSizes){{
        [FACTOR_WORK] = {"work", TS_FLOAT32, (columns + rows_beneath) * columns * parts},
        [FACTOR_FORM] = {"pivot row", TS_FLOAT32, real_form_numbers(columns, 1, parts)},
        [FACTOR_PIVOTS] = {"pivots", TS_FLOAT32, 3 * columns},
    }};
}

Factor factor_in(ts_buffer *const *rooms, int64_t columns, int64_t rows_beneath, int64_t parts) {
    ts_view pivots = ts_range(rooms[FACTOR_PIVOTS], 0, columns);
    return (Factor){ts_dense(rooms[FACTOR_WORK], columns + rows_beneath, columns, parts),
                    rooms[FACTOR_FORM], pivots, ts_shifted(pivots, columns),
                    ts_shifted(pivots, 2 * columns)};
}

static ts_view part_of(ts_view range, ts_span span) {
    return ts_range(range.buffer, range.offset + span.first, span.count);
}

// Each element of the source times the next of the factors.
static ts_complex_reg emit_scaled_load(ts_body *body, ts_patch source, ts_view factors) {
    return emit_element_scaled(body, emit_element_load(body, source), ts_in(factors));
}

static void subtract_earlier_columns(ts_task *task, const Factor *factor, int64_t j) {
    ts_patch work = factor->work;
    ts_span earlier = {0, j}, own = {j, 1}, rows = {j, work.rows - j};
    ts_patch form = real_form_in(factor->form, j, 1, work.parts);
    ts_body body;
    body.count = 0;
    ts_complex_reg multiplier =
        emit_scaled_load(&body, ts_crop(work, own, earlier), part_of(factor->reciprocals, earlier));
    emit_real_form_store(&body, form, multiplier, CONJUGATE_RIGHT);
    ts_body_run(task, &body, j);
    subtract_product(task, ts_crop(work, rows, own), ts_crop(work, rows, earlier), form);
}

static ts_view pivots_of(const Factor *factor, ts_span columns) {
    return ts_patch_part(diagonal_of_patch(ts_crop(factor->work, columns, columns)), 0);
}

void factor_eliminate(ts_task *task, const Factor *factor) {
    for (int64_t j = 0; j < factor->work.columns; j++) {
        ts_span own = {j, 1};
        if (j > 0)
            subtract_earlier_columns(task, factor, j);
        TS_APPLY(task, 1, TS_DIV, ts_in(part_of(factor->reciprocals, own)),
                 ts_each(ts_constant(task, 1)), ts_in(pivots_of(factor, own)));
    }
}

void factor_take_roots(ts_task *task, const Factor *factor, ts_span columns) {
    ts_word root;
    const ts_step steps[] = {
        TS_STEP(TS_SQRT, ts_reg(&root), ts_in(pivots_of(factor, columns))),
        TS_STEP(TS_MOVE, ts_in(part_of(factor->roots, columns)), ts_reg(&root)),
        TS_STEP(TS_MUL, ts_in(part_of(factor->scales, columns)), ts_reg(&root),
                ts_in(part_of(factor->reciprocals, columns))),
    };
    ts_stream(task, columns.count, steps, TS_COUNT(steps));
}

// A region of l that lies under the diagonal.
static void write_scaled(ts_task *task, const Factor *factor, ts_region region, ts_patch l) {
    if (!region.rows.count || !region.columns.count)
        return;
    ts_view scales = ts_repeat(part_of(factor->scales, region.columns), region.rows.count, 0);
    ts_body body;
    body.count = 0;
    ts_patch source = ts_crop(factor->work, region.rows, region.columns);
    emit_element_store(&body, l, emit_scaled_load(&body, source, scales));
    ts_body_run(task, &body, region.rows.count * region.columns.count);
}

void factor_write(ts_task *task, const Factor *factor, int64_t first, ts_patch l) {
    ts_span all = {first, l.rows}, columns = {0, l.columns};
    ts_span square = ts_clip(all, 0, l.columns), beneath = ts_clip(all, l.columns, ts_end(all));
    ts_patch top = rows_of_patch(l, (ts_span){0, square.count});
    ts_patch_clear(task, top);
    for (int64_t i = 0; i < square.count; i++) {
        ts_span left = {0, first + i};
        write_scaled(task, factor, (ts_region){{first + i, 1}, left},
                     ts_crop(top, (ts_span){i, 1}, left));
    }
    if (square.count) {
        ts_patch diagonal = diagonal_of_patch(ts_crop(top, (ts_span){0, square.count}, square));
        TS_APPLY(task, square.count, TS_MOVE, ts_in(ts_patch_part(diagonal, 0)),
                 ts_in(part_of(factor->roots, square)));
    }
    write_scaled(task, factor, (ts_region){beneath, columns},
                 rows_of_patch(l, (ts_span){square.count, beneath.count}));
}

void factor_matrix(ts_task *task, ts_buffer *const *rooms, ts_patch a, ts_patch l) {
    Factor factor = factor_in(rooms, a.columns, 0, a.parts);
    copy_elements(task, factor.work, a);
    factor_eliminate(task, &factor);
    factor_take_roots(task, &factor, (ts_span){0, a.columns});
    factor_write(task, &factor, 0, l);
}

double factor_cycles(const ts_rates *rates, int64_t columns, int64_t rows_beneath, int64_t parts,
                     int64_t roots) {
    // A column takes four short loops, a divide, and its sums' waits for their last terms.
    enum { DIVIDE_CYCLES = 60, ROOT_CYCLES = 200, WAIT_CYCLES = 20 };
    double column = 4 * rates->loop_cycles + DIVIDE_CYCLES + WAIT_CYCLES;
    double multiply_adds = (double)((columns + 3) * columns * parts * parts) *
                           ((double)columns / 6 + (double)rows_beneath / 2);
    return multiply_adds / rates->vector_products + (double)columns * column +
           (double)(roots * ROOT_CYCLES);
}
