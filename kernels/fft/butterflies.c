// A pass of butterflies of radix 2, 4 or 8, or of an odd one.
#include "kernels/fft/pass.h"

static void dft_by_halves(Share *share, ts_complex_reg *y, const ts_complex_reg *x, int64_t stride,
                          int64_t n) {
    if (n == 1) {
        *y = *x;
        return;
    }
    dft_by_halves(share, y, x, 2 * stride, n / 2);
    dft_by_halves(share, y + n / 2, x + stride, 2 * stride, n / 2);
    for (int64_t k = 0; k < n / 2; k++) {
        int64_t eighths = 8 * k / n;
        ts_complex_reg even = y[k], odd = y[k + n / 2];
        if (eighths % 2)
            odd = fft_eighth_turn(&share->body, share->member->task, odd);
        y[k] = ts_emit_turned_sum(&share->body, even, odd, eighths / 2);
        y[k + n / 2] = ts_emit_turned_sum(&share->body, even, odd, eighths / 2 + 2);
    }
}

// sum + weight x, where the sum may be empty.
static ts_complex_reg add_term(Share *share, ts_complex_reg sum, double weight, ts_complex_reg x) {
    if (!sum.re)
        return fft_scaled(share, x, weight);
    ts_operand factor = ts_each(ts_constant(share->member->task, weight));
    ts_word *re = TS_EMIT(&share->body, TS_FMA, ts_reg(x.re), factor, ts_reg(sum.re));
    ts_word *im = TS_EMIT(&share->body, TS_FMA, ts_reg(x.im), factor, ts_reg(sum.im));
    return (ts_complex_reg){re, im};
}

// Points j and n - j have the same cosines and opposite sines, and so have outputs k and n - k.
static void dft_of_odd_length(Share *share, ts_complex_reg *y, const ts_complex_reg *x, int64_t n) {
    ts_body *body = &share->body;
    ts_complex_reg sums[FFT_MAX_RADIX], differences[FFT_MAX_RADIX];
    y[0] = x[0];
    for (int64_t j = 1; j <= n / 2; j++) {
        sums[j] = ts_emit_turned_sum(body, x[j], x[n - j], 0);
        differences[j] = ts_emit_turned_sum(body, x[j], x[n - j], 2);
        y[0] = ts_emit_turned_sum(body, y[0], sums[j], 0);
    }
    for (int64_t k = 1; k <= n / 2; k++) {
        ts_complex_reg cosines = x[0], sines = {0};
        for (int64_t j = 1; j <= n / 2; j++) {
            double root[2];
            fft_root(root, 1, j * k, n);
            cosines = add_term(share, cosines, root[0], sums[j]);
            sines = add_term(share, sines, -root[1], differences[j]);
        }
        y[k] = ts_emit_turned_sum(body, cosines, sines, 1);
        y[n - k] = ts_emit_turned_sum(body, cosines, sines, 3);
    }
}

// A stream has three axes, and a pass four: the columns, q, p and the rows. In the last pass p has
// only one value. In any other, q goes with the columns.
typedef struct {
    Block block;
    int64_t from_step, to_step; // in points, along the block's length
} Nest;

static bool has_gaps(Points points, int64_t width) {
    return width > 1 && points.point != width * points.column;
}

static Points along(Points points, int64_t first, int64_t step, int64_t width) {
    points = points_from(points, first);
    if (width == 1)
        points.column = points.point;
    points.point *= step;
    return points;
}

// The butterflies with those values of q. Output k of the first goes to `place` + k inner, counted
// round in the last pass.
static void do_butterflies(const Member *member, Block block, Butterflies shape,
                           const Operands *operands, ts_span q, int64_t place) {
    int64_t radix = shape.radix, inner = shape.inner, outer = shape.outer, width = block.width;
    Nest nest = {{width * q.count, outer, block.rows}, inner, radix * inner};
    if (inner > 1 && (has_gaps(operands->from, width) || has_gaps(operands->to, width)))
        nest = (Nest){{width, q.count, block.rows}, 1, 1};
    Share share;
    if (!fft_share_begin(&share, member, nest.block))
        return;

    // The scale goes with the loads, unless the window does.
    bool has_window = operands->window.buffer;
    double late_scale = has_window ? operands->scale : 1;
    ts_complex_reg x[FFT_MAX_RADIX] = {{0}}, y[FFT_MAX_RADIX];
    for (int64_t j = 0; j < radix; j++) {
        Points from = along(operands->from, q.first + j * inner * outer, nest.from_step, width);
        x[j] = has_window
                   ? fft_load_weighted(&share, from, points_from(operands->window, j * outer))
                   : fft_load(&share, from, operands->scale);
    }
    if (radix % 2)
        dft_of_odd_length(&share, y, x, radix);
    else
        dft_by_halves(&share, y, x, 1, radix);
    for (int64_t k = 0; k < radix; k++) {
        Points twiddles = points_from(operands->factors, (k - 1) * outer);
        y[k] = outer > 1 && k > 0 ? fft_twiddled(&share, y[k], twiddles, late_scale)
                                  : fft_scaled(&share, y[k], late_scale);
        int64_t first = (place + k * inner) % block.length;
        fft_store(&share, along(operands->to, first, nest.to_step, width), y[k]);
    }
    fft_share_run(&share);
}

void fft_pass_butterflies(const Member *member, Block block, Butterflies shape,
                          const Operands *operands) {
    // In a transform of odd length, the rotation wraps round within a run of q.
    int64_t late = shape.rotation % shape.inner, early = shape.inner - late;
    do_butterflies(member, block, shape, operands, (ts_span){0, early}, shape.rotation);
    do_butterflies(member, block, shape, operands, (ts_span){early, late}, shape.rotation + early);
}
