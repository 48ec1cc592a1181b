#include "kernels/qr/reflection.h"

#include "models/include/tilesim_complex.h"

// Word `column` of row `row` of each element of a dense matrix, whose elements are `height` x 2.
static ts_operand corner_of(ts_view matrix, int64_t height, int64_t row, int64_t column) {
    int64_t pitch = matrix.stride[1];
    ts_view across =
        ts_strided(matrix.buffer, matrix.offset + row * pitch + column, matrix.count[0] / 2, 2);
    return ts_in(ts_repeat(across, matrix.count[1] / height, height * pitch));
}

// Of complex numbers, a real multiply gives all four products of the parts.
void reflection_multiply_adjoint(ts_task *task, int64_t width, ts_view result, ts_view left,
                                 ts_view right, ts_view room) {
    int64_t rows = result.count[1], words = result.count[0];
    ts_view parts =
        width == 2 ? ts_matrix(room.buffer, room.offset, 2 * rows, words, words) : result;
    ts_block_multiply(task, parts, TS_SET, ts_transposed(left), right);
    if (width == 1)
        return;
    const ts_step steps[] = {
        TS_STEP(TS_ADD, corner_of(result, 1, 0, 0), corner_of(parts, 2, 0, 0),
                corner_of(parts, 2, 1, 1)),
        TS_STEP(TS_SUB, corner_of(result, 1, 0, 1), corner_of(parts, 2, 0, 1),
                corner_of(parts, 2, 1, 0)),
    };
    ts_stream(task, words / 2 * rows, steps, TS_COUNT(steps));
}

// ---- Shares ----

static ts_span rows_in_shares(const Sharer *pe, ts_span dealt, ts_span shares) {
    int64_t first = ts_share(dealt.count, pe->shares, shares.first).first;
    int64_t end = ts_share(dealt.count, pe->shares, ts_end(shares)).first;
    return ts_within(dealt, qr_between(first, end));
}

ts_span sharer_rows(const Sharer *pe, ts_span dealt) {
    return rows_in_shares(pe, dealt, pe->own);
}

static ts_patch part_of(const Reflection *reflection, ts_patch matrix, ts_span shares) {
    ts_span rows = rows_in_shares(reflection->pe, reflection->dealt, shares);
    return ts_crop(matrix, ts_clip(rows, reflection->diagonal, matrix.rows),
                   (ts_span){0, matrix.columns});
}

static ts_view share_of(const Reflection *reflection, ts_patch matrix, int64_t share) {
    return ts_patch_view(part_of(reflection, matrix, (ts_span){share, 1}));
}

ts_patch reflection_own_rows(const Reflection *reflection, ts_patch matrix) {
    return part_of(reflection, matrix, reflection->pe->own);
}

bool reflection_has_diagonal(const Reflection *reflection) {
    ts_span rows = sharer_rows(reflection->pe, reflection->dealt);
    return reflection->diagonal >= rows.first && reflection->diagonal < ts_end(rows);
}

static int64_t diagonal_of(const Reflection *reflection, ts_patch column) {
    return column.offset + reflection->diagonal * column.pitch;
}

// A row with a 1 for each share.
static ts_view ones(const Sharer *pe) {
    return ts_repeat(ts_strided(pe->one.buffer, pe->one.offset, pe->shares, 0), 1, 0);
}

// ---- Forming it ----

static void scale(ts_task *task, const Reflection *reflection, ts_patch to, ts_word factor) {
    ts_patch x = reflection_own_rows(reflection, reflection->x);
    TS_APPLY(task, x.rows * x.parts, TS_MUL,
             ts_in(ts_patch_view(reflection_own_rows(reflection, to))), ts_in(ts_patch_view(x)),
             ts_each(factor));
}

static ts_word sum_of_squares(ts_task *task, const Reflection *reflection) {
    const Sharer *pe = reflection->pe;
    for (int64_t share = pe->own.first; share < ts_end(pe->own); share++) {
        ts_view x = share_of(reflection, reflection->x, share);
        ts_word squares = ts_dot(task, x, x);
        if (pe->shares == 1)
            return squares;
        ts_store(task, pe->squares.buffer, pe->squares.offset + share, squares);
    }
    sharer_wait(task, pe);
    return ts_dot(task, pe->squares, ones(pe));
}

// A column's norm, after it has been multiplied by `factor`, `times` times.
typedef struct {
    ts_word value;
    bool is_zero;
    float factor;
    int times;
} Norm;

// Squares that would overflow or lose their digits are taken again, of the column scaled.
static Norm norm_of(ts_task *task, const Reflection *reflection) {
    enum { MOST_TIMES = 3 };
    for (Norm norm = {0};; norm.times++) {
        ts_word sum = sum_of_squares(task, reflection);
        norm.is_zero = ts_is_greater(task, ts_constant(task, 0x1p-50F), sum);
        bool is_huge = ts_is_greater(task, sum, ts_constant(task, 0x1p50F));
        if ((!norm.is_zero && !is_huge) || norm.times == MOST_TIMES) {
            norm.value = ts_sqrt(task, sum);
            return norm;
        }
        norm.factor = is_huge ? 0x1p-45F : 0x1p45F;
        scale(task, reflection, reflection->x, ts_constant(task, norm.factor));
        sharer_wait(task, reflection->pe);
    }
}

// v = x / beta - e, with LAPACK's sign of beta, which never cancels. A zero column has a zero v.
ts_word reflection_form(ts_task *task, const Reflection *reflection) {
    ts_patch x = reflection->x, v = reflection->v;
    Norm norm = norm_of(task, reflection);
    if (norm.is_zero) {
        ts_patch_clear(task, reflection_own_rows(reflection, v));
        return (ts_word){0};
    }
    ts_word beta = norm.value;
    if (!ts_is_greater(task, (ts_word){0}, ts_load(task, x.buffer, diagonal_of(reflection, x))))
        beta = ts_neg(task, beta);
    // The column has been scaled, so the reciprocal is in range.
    scale(task, reflection, v, ts_div(task, ts_constant(task, 1), beta));
    if (reflection_has_diagonal(reflection)) {
        ts_word top = ts_load(task, v.buffer, diagonal_of(reflection, v));
        ts_store(task, v.buffer, diagonal_of(reflection, v),
                 ts_sub(task, top, ts_constant(task, 1)));
    }
    for (int i = 0; i < norm.times; i++)
        beta = ts_mul(task, beta, ts_constant(task, 1 / norm.factor));
    return beta;
}

// ---- Applying it ----

ts_patch reflection_project(ts_task *task, const Reflection *reflection, ts_patch c) {
    const Sharer *pe = reflection->pe;
    ts_span columns = {0, c.columns};
    ts_patch sums = ts_crop(pe->sums, (ts_span){0, 1}, columns);
    ts_patch partials = pe->shares == 1 ? sums : pe->partials;
    for (int64_t share = pe->own.first; share < ts_end(pe->own); share++)
        reflection_multiply_adjoint(
            task, c.parts, ts_patch_view(ts_crop(partials, (ts_span){share, 1}, columns)),
            share_of(reflection, reflection->v, share), share_of(reflection, c, share), pe->parts);
    if (pe->shares == 1)
        return sums;
    sharer_wait(task, pe);
    ts_block_multiply(task, ts_patch_view(sums), TS_SET, ones(pe),
                      ts_patch_view(ts_crop(partials, (ts_span){0, pe->shares}, columns)));
    return sums;
}

// k = -1 / v[0], or its conjugate. v[0] is no smaller than 1 unless v is zero, and then so is k.
static ts_complex factor_of(ts_task *task, const Reflection *reflection) {
    ts_patch v = reflection->v;
    ts_word re = ts_load(task, v.buffer, diagonal_of(reflection, v)), im = {0};
    ts_word power = ts_mul(task, re, re);
    if (v.parts == 2) {
        im = ts_load(task, v.buffer, diagonal_of(reflection, v) + 1);
        power = ts_fma(task, im, im, power);
    }
    ts_word reciprocal =
        ts_div(task, ts_constant(task, -1), ts_max(task, power, ts_constant(task, 0.5)));
    ts_complex k = {.re = ts_mul(task, re, reciprocal)};
    if (v.parts == 2)
        k.im = ts_mul(task, reflection->is_adjoint ? im : ts_neg(task, im), reciprocal);
    return k;
}

// k times a row, in the form of ts_real_form. One stream does both, since each has its latency.
static ts_view scaled_real_form(ts_task *task, ts_complex k, ts_patch row, ts_view room) {
    int64_t words = row.columns * row.parts;
    ts_view form = ts_matrix(room.buffer, room.offset, row.parts, words, words);
    if (row.parts == 1) {
        TS_APPLY(task, words, TS_MUL, ts_in(form), ts_in(ts_patch_view(row)), ts_each(k.re));
        return form;
    }
    ts_body body;
    body.count = 0;
    ts_complex_reg z =
        ts_emit_product(&body, ts_emit_load(&body, row), (ts_complex_reg){&k.re, &k.im});
    ts_emit(&body, &TS_STEP(TS_MOVE, corner_of(form, 2, 0, 0), ts_reg(z.re)));
    ts_emit(&body, &TS_STEP(TS_MOVE, corner_of(form, 2, 0, 1), ts_reg(z.im)));
    ts_emit(&body, &TS_STEP(TS_NEG, corner_of(form, 2, 1, 0), ts_reg(z.im)));
    ts_emit(&body, &TS_STEP(TS_MOVE, corner_of(form, 2, 1, 1), ts_reg(z.re)));
    ts_body_run(task, &body, row.columns);
    return form;
}

void reflection_subtract(ts_task *task, const Reflection *reflection, ts_patch c,
                         ts_patch products) {
    ts_view right =
        scaled_real_form(task, factor_of(task, reflection), products, reflection->pe->parts);
    ts_block_multiply(task, ts_patch_view(reflection_own_rows(reflection, c)), TS_SUBTRACT,
                      ts_patch_view(reflection_own_rows(reflection, reflection->v)), right);
}
