#include "kernels/fft/passes.h"

// In each of `rows`, point j of butterfly (p, q) is at q + inner (p + outer j). Its output k goes
// to q + inner (radix p + k), times the twiddle at first_twiddle + (k - 1) outer + p.
typedef struct {
    int64_t radix, inner, outer, rows;
    ts_buffer *twiddles;
    int64_t first_twiddle;
    double scale; // of the points
} Butterflies;

// A PE's part of a nest of three loops.
typedef struct {
    ts_span axes[3];
    int64_t elements;
} Box;

// Cuts along the axis that leaves the busiest PE the least. An outer one may leave it an eighth
// more, since its loops are longer and keep to their own banks.
static Box box_of(const Pass *pass, int64_t inner, int64_t middle, int64_t outer) {
    Box box = {{{0, inner}, {0, middle}, {0, outer}}, inner * middle * outer};
    int best = 0;
    int64_t least = box.elements;
    for (int axis = 0; axis < 3; axis++) {
        int64_t count = box.axes[axis].count;
        int64_t most = box.elements / count * ts_divide_up(count, pass->members);
        if (most <= least + least / 8) {
            best = axis;
            least = most;
        }
    }
    box.axes[best] = ts_share(box.axes[best].count, pass->members, pass->member);
    box.elements = box.axes[0].count * box.axes[1].count * box.axes[2].count;
    return box;
}

static Rows table_rows(ts_buffer *table) {
    return (Rows){.buffer = table};
}

// The first words of complex numbers.
static ts_view view_of(const Box *box, Rows rows, int64_t offset, const int64_t strides[3]) {
    ts_view view = {rows.buffer, rows.offset + 2 * offset, .rank = 3};
    for (int axis = 0; axis < 3; axis++) {
        view.offset += 2 * box->axes[axis].first * strides[axis];
        view.count[axis] = box->axes[axis].count;
        view.stride[axis] = 2 * strides[axis];
    }
    return view;
}

static ts_complex_reg load(ts_body *body, const Pass *pass, ts_view view, bool exchanges_parts,
                           double scale) {
    ts_op op = scale == 1 ? TS_MOVE : TS_MUL;
    ts_operand factor = ts_each(ts_constant(pass->task, scale));
    ts_word *re = TS_EMIT(body, op, ts_in(ts_shifted(view, exchanges_parts)), factor);
    return (ts_complex_reg){re,
                            TS_EMIT(body, op, ts_in(ts_shifted(view, !exchanges_parts)), factor)};
}

static void store(ts_body *body, ts_view view, bool exchanges_parts, ts_complex_reg value) {
    ts_emit_store_parts(body, ts_shifted(view, exchanges_parts), ts_shifted(view, !exchanges_parts),
                        value);
}

static ts_complex_reg twiddled(ts_body *body, const Pass *pass, ts_complex_reg a, ts_view twiddle) {
    return ts_emit_product(body, a, load(body, pass, twiddle, false, 1 / pass->fft->one));
}

// The DFT of up to 8 numbers in registers.
static void transform(ts_body *body, ts_complex_reg *y, const ts_complex_reg *x, int64_t stride,
                      int64_t n, ts_task *task) {
    if (n == 1) {
        *y = *x;
        return;
    }
    transform(body, y, x, 2 * stride, n / 2, task);
    transform(body, y + n / 2, x + stride, 2 * stride, n / 2, task);
    for (int64_t k = 0; k < n / 2; k++) {
        int64_t eighths = 8 * k / n;
        ts_complex_reg even = y[k], odd = y[k + n / 2];
        if (eighths % 2)
            odd = fft_eighth_turn(body, task, odd);
        y[k] = ts_emit_turned_sum(body, even, odd, eighths / 2);
        y[k + n / 2] = ts_emit_turned_sum(body, even, odd, eighths / 2 + 2);
    }
}

static void pass_butterflies(const Pass *pass, const Butterflies *shape) {
    int64_t radix = shape->radix, inner = shape->inner, outer = shape->outer;
    const int64_t from[] = {1, inner, pass->from.pitch / 2};
    const int64_t to[] = {1, radix * inner, pass->to.pitch / 2};
    const int64_t twiddles[] = {0, 1, 0};
    Box box = box_of(pass, inner, outer, shape->rows);
    ts_body body;
    body.count = 0;
    ts_complex_reg x[FFT_MAX_RADIX] = {{0}}, y[FFT_MAX_RADIX];
    for (int64_t j = 0; j < radix; j++)
        x[j] = load(&body, pass, view_of(&box, pass->from, j * inner * outer, from),
                    pass->fft->inverse, shape->scale);
    transform(&body, y, x, 1, radix, pass->task);
    for (int64_t k = 0; k < radix; k++) {
        int64_t twiddle = shape->first_twiddle + (k - 1) * outer;
        if (outer > 1 && k > 0)
            y[k] = twiddled(&body, pass, y[k],
                            view_of(&box, table_rows(shape->twiddles), twiddle, twiddles));
        store(&body, view_of(&box, pass->to, k * inner, to), pass->fft->inverse, y[k]);
    }
    ts_body_run(pass->task, &body, box.elements);
}

// Those of each pass in turn, as Butterflies wants them.
ts_buffer *fft_twiddles_new(ts_plan *plan, const Fft *fft, int64_t length, int64_t radix) {
    double *words = ts_host_memory(plan, 2 * length, sizeof *words), *next = words;
    for (; length > radix; length /= radix)
        for (int64_t k = 1; k < radix; k++)
            for (int64_t p = 0; p < length / radix; p++, next += 2)
                fft_root(next, fft->one, p * k, length);
    return ts_table_new_of(plan, "twiddles", fft->type, words, next - words);
}

int fft_pass_count(int64_t length, int64_t radix) {
    return (int)ts_divide_up(fft_bits(length), fft_bits(radix));
}

void fft_next_pass(Pass *pass, Rows to) {
    if (pass->barrier)
        ts_barrier_wait(pass->task, pass->barrier);
    pass->from = pass->to;
    pass->to = to;
}

void fft_transform(Pass *pass, const Transforms *transforms, Rows spare) {
    const Rows rooms[] = {pass->to, spare};
    Butterflies shape = {.inner = transforms->width,
                         .outer = transforms->length,
                         .rows = transforms->rows,
                         .twiddles = transforms->twiddles};
    for (int i = 0; shape.outer > 1; i++) {
        shape.radix = ts_smaller(transforms->radix, shape.outer);
        int64_t done = transforms->done * (transforms->length / shape.outer);
        shape.scale = fft_scale(pass->fft, done, done * shape.radix);
        shape.outer /= shape.radix;
        if (i > 0)
            fft_next_pass(pass, rooms[i % 2]);
        pass_butterflies(pass, &shape);
        shape.inner *= shape.radix;
        shape.first_twiddle += (shape.radix - 1) * shape.outer;
    }
}

void fft_pass_twist(const Pass *pass, int64_t rows, int64_t columns, ts_buffer *coarse,
                    ts_buffer *fine) {
    const int64_t plain[] = {1, columns, 0}, transposed[] = {rows, 1, 0}, by_row[] = {0, 1, 0};
    Box box = box_of(pass, columns, rows, 1);
    ts_body body;
    body.count = 0;
    ts_complex_reg value =
        load(&body, pass, view_of(&box, pass->from, 0, plain), pass->fft->inverse, 1);
    value = twiddled(&body, pass, value, view_of(&box, table_rows(coarse), 0, by_row));
    if (fine)
        value = twiddled(&body, pass, value, view_of(&box, table_rows(fine), 0, plain));
    store(&body, view_of(&box, pass->to, 0, fine ? transposed : plain), pass->fft->inverse, value);
    ts_body_run(pass->task, &body, box.elements);
}
