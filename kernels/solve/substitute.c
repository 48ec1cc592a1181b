#include "kernels/solve/substitute.h"

#include "kernels/solve/pivot.h"

// Sums stay in float32. The real form is rounded as x is, so later rows make up for that rounding.
PanelRoomSizes substitute_room_sizes(const Solve *p, int64_t rows, int64_t columns) {
    return (PanelRoomSizes){{
        [SUBSTITUTE_WORK] = {"work", TS_FLOAT32, rows * columns * p->parts},
        [SUBSTITUTE_FORM] = {"solved rows", ts_buffer_type(p->x.buffer),
                             real_form_numbers(rows, columns, p->parts)},
        [SUBSTITUTE_PIVOTS] = {"pivots", TS_FLOAT32, rows * pivot_words(p->parts)},
    }};
}

void substitute_invert_pivots(ts_task *task, ts_buffer *const *rooms, ts_patch t) {
    ts_operand results[PIVOT_MOST_WORDS];
    for (int64_t word = 0; word < PIVOT_MOST_WORDS; word++)
        results[word] = ts_in(ts_range(rooms[SUBSTITUTE_PIVOTS], word * t.rows, t.rows));
    ts_body body;
    body.count = 0;
    pivot_emit_inverse(task, &body, emit_element_load(&body, diagonal_of_patch(t)), results);
    ts_body_run(task, &body, t.rows);
}

typedef struct {
    const Solve *problem;
    ts_patch work, form, x;
    ts_buffer *pivots;
} Rows;

static void finish_row(ts_task *task, const Rows *rows, ts_span row) {
    const Solve *p = rows->problem;
    ts_word pivot[PIVOT_MOST_WORDS];
    for (int64_t word = 0; word < pivot_words(p->parts); word++)
        pivot[word] = ts_load(task, rows->pivots, word * rows->x.rows + row.first);
    ts_body body;
    body.count = 0;
    ts_complex_reg rest = emit_element_load(&body, rows_of_patch(rows->work, row));
    ts_complex_reg x = pivot_emit_quotient(&body, rest, pivot, p->is_conjugate);
    emit_element_store(&body, rows_of_patch(rows->x, row), x);
    emit_real_form_store(&body, rows_of_patch(rows->form, row), x, solve_conjugation(p));
    ts_body_run(task, &body, rows->x.columns);
}

void substitute(ts_task *task, const Solve *p, ts_buffer *const *rooms, ts_patch t, ts_patch b,
                ts_patch x) {
    int64_t n = x.rows;
    Rows rows = {p, ts_dense(rooms[SUBSTITUTE_WORK], n, x.columns, p->parts),
                 real_form_in(rooms[SUBSTITUTE_FORM], n, x.columns, p->parts), x,
                 rooms[SUBSTITUTE_PIVOTS]};
    copy_elements(task, rows.work, b);
    for (int64_t done = 0; done < n; done++) {
        finish_row(task, &rows, span_in_order((ts_span){done, 1}, p->is_backward, n));
        Update update = update_after(done + 1, 1, n);
        ts_span terms = span_in_order(update.terms, p->is_backward, n);
        ts_span targets = span_in_order(update.targets, p->is_backward, n);
        subtract_product(task, rows_of_patch(rows.work, targets), ts_crop(t, targets, terms),
                         rows_of_patch(rows.form, terms));
    }
}

double substitute_cycles(const ts_rates *rates, const Solve *p, int64_t rows, int64_t columns) {
    // A row takes two short loops, or three with a complex transpose, and waits for their results.
    enum { DIVIDE_CYCLES = 60, WAIT_CYCLES = 20 };
    int64_t loops = p->parts == 2 && p->a.is_transposed ? 3 : 2;
    double row = (double)loops * (rates->loop_cycles + WAIT_CYCLES);
    int64_t multiply_adds = rows * (rows / 2 + 3) * columns * p->parts * p->parts;
    return (double)(multiply_adds + rows * p->parts * DIVIDE_CYCLES) / rates->vector_products +
           (double)rows * row;
}
