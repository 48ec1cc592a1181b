#include "kernels/fft/passes.h"

#include "kernels/fft/fft.h"
#include "models/include/tilesim_complex.h"

// A PE's part of a nest of three loops.
typedef struct {
    ts_span axes[3];
    int64_t elements;
} Box;

// Cuts along the axis that leaves the busiest PE the least, and if in doubt the outermost.
static Box box_of(const Pass *pass, int64_t inner, int64_t middle, int64_t outer) {
    Box box = {{{0, inner}, {0, middle}, {0, outer}}, inner * middle * outer};
    int best = 0;
    int64_t least = box.elements;
    for (int axis = 0; axis < 3; axis++) {
        int64_t count = box.axes[axis].count;
        int64_t most = box.elements / count * ts_divide_up(count, pass->members);
        if (most <= least) {
            best = axis;
            least = most;
        }
    }
    box.axes[best] = ts_share(box.axes[best].count, pass->members, pass->member);
    box.elements = box.axes[0].count * box.axes[1].count * box.axes[2].count;
    return box;
}

// The first words of complex numbers.
static ts_view view_of(const Box *box, ts_buffer *buffer, int64_t offset,
                       const int64_t strides[3]) {
    ts_view view = {buffer, 2 * offset, .rank = 3};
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
    return ts_emit_product(body, a, load(body, pass, twiddle, false, pass->twiddle_scale));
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

void fft_pass_butterflies(const Pass *pass, const Butterflies *shape) {
    int64_t radix = shape->radix, inner = shape->inner, outer = shape->outer;
    const int64_t from[] = {1, inner, radix * inner * outer}, to[] = {1, radix * inner, from[2]};
    const int64_t twiddles[] = {0, 1, 0};
    Box box = box_of(pass, inner, outer, shape->rows);
    ts_body body;
    body.count = 0;
    ts_complex_reg x[FFT_MAX_RADIX] = {{0}}, y[FFT_MAX_RADIX];
    for (int64_t j = 0; j < radix; j++)
        x[j] = load(&body, pass, view_of(&box, pass->from, j * inner * outer, from),
                    pass->exchanges_parts, shape->scale);
    transform(&body, y, x, 1, radix, pass->task);
    for (int64_t k = 0; k < radix; k++) {
        int64_t twiddle = shape->first_twiddle + (k - 1) * outer;
        if (outer > 1 && k > 0)
            y[k] = twiddled(&body, pass, y[k], view_of(&box, shape->twiddles, twiddle, twiddles));
        store(&body, view_of(&box, pass->to, k * inner, to), pass->exchanges_parts, y[k]);
    }
    ts_body_run(pass->task, &body, box.elements);
}

void fft_pass_twist(const Pass *pass, int64_t rows, int64_t columns, ts_buffer *coarse,
                    ts_buffer *fine) {
    const int64_t plain[] = {1, columns, 0}, transposed[] = {rows, 1, 0}, by_row[] = {0, 1, 0};
    Box box = box_of(pass, columns, rows, 1);
    ts_body body;
    body.count = 0;
    ts_complex_reg value =
        load(&body, pass, view_of(&box, pass->from, 0, plain), pass->exchanges_parts, 1);
    value = twiddled(&body, pass, value, view_of(&box, coarse, 0, by_row));
    if (fine)
        value = twiddled(&body, pass, value, view_of(&box, fine, 0, plain));
    store(&body, view_of(&box, pass->to, 0, fine ? transposed : plain), pass->exchanges_parts,
          value);
    ts_body_run(pass->task, &body, box.elements);
}
