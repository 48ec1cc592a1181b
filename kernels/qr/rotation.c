#include "kernels/qr/rotation.h"

#include <float.h>

// A row is then kept at no more than 1024 times its true value.
static const float least_weight = 0x1p-20F;
// Rows that hold more than this might not have room for that. It is far below the largest float,
// because a pivot tells only of its own column.
static const float largest_fast_pivot = 0x1p64F;

// Every coefficient is a ratio, and nothing squares the data, so their scale does not matter.
Rotation rotation_for(ts_task *task, int64_t width, Pivot *pivot, const ts_word *element,
                      ts_word *weight) {
    if (pivot->is_huge)
        return rotation_fully(task, width, pivot, element, weight);
    Rotation fast = {0};
    ts_word *a = fast.words + ROTATION_SCALES, *b = a + width, growth = ts_constant(task, 1);
    ts_word divisor = ts_max(task, pivot->value, ts_constant(task, FLT_TRUE_MIN));
    ts_word ratio = ts_div(task, pivot->weight, *weight);
    for (int64_t part = 0; part < width; part++) {
        a[part] = ts_div(task, element[part], divisor);
        b[part] = ts_div(task, a[part], ratio);
        growth = ts_fma(task, a[part], b[part], growth);
    }
    ts_word pivot_weight = ts_div(task, pivot->weight, growth);
    ts_word row_weight = ts_div(task, *weight, growth);
    if (!ts_is_greater(task, ts_min(task, pivot_weight, row_weight),
                       ts_constant(task, least_weight)))
        return rotation_fully(task, width, pivot, element, weight);
    *pivot = (Pivot){ts_mul(task, pivot->value, growth), .weight = pivot_weight};
    *weight = row_weight;
    return fast;
}

// Makes the vector 1 long, and returns its length. A zero vector becomes (0, 1, 0).
static ts_word normalise(ts_task *task, ts_word *vector, int64_t count) {
    ts_word largest = vector[0], squares = {0};
    for (int64_t i = 1; i < count; i++)
        largest = ts_max(task, largest, ts_abs(task, vector[i]));
    if (!ts_is_greater(task, largest, (ts_word){0})) {
        vector[1] = ts_constant(task, 1);
        return (ts_word){0};
    }
    for (int64_t i = 0; i < count; i++) {
        vector[i] = ts_div(task, vector[i], largest);
        squares = i == 0 ? ts_mul(task, vector[i], vector[i])
                         : ts_fma(task, vector[i], vector[i], squares);
    }
    ts_word length = ts_sqrt(task, squares);
    for (int64_t i = 0; i < count; i++)
        vector[i] = ts_div(task, vector[i], length);
    return ts_mul(task, largest, length);
}

Rotation rotation_fully(ts_task *task, int64_t width, Pivot *pivot, const ts_word *element,
                        ts_word *weight) {
    const ts_word scales[] = {ts_sqrt(task, pivot->weight), ts_sqrt(task, *weight)};
    ts_word cosine_and_sine[3] = {ts_mul(task, pivot->value, scales[0])};
    ts_word *sine = cosine_and_sine + 1;
    for (int64_t part = 0; part < width; part++)
        sine[part] = ts_mul(task, element[part], scales[1]);
    pivot->value = normalise(task, cosine_and_sine, width + 1);
    pivot->is_huge = ts_is_greater(task, pivot->value, ts_constant(task, largest_fast_pivot));
    pivot->weight = *weight = ts_constant(task, 1);
    Rotation full = {.is_full = true};
    for (int64_t row = 0; row < 2; row++) {
        for (int64_t part = 0; part < width; part++)
            full.words[ROTATION_SCALES + row * width + part] =
                ts_mul(task, sine[part], scales[row]);
        full.words[row] = ts_mul(task, cosine_and_sine[0], scales[row]);
    }
    return full;
}

// A link carries a word a cycle, so each coefficient is forwarded between two operations.
static void apply_complex(ts_task *task, Rotor *rotor, int64_t count, ts_op plus, ts_op minus) {
    ts_word words[6];
    ts_operand coefficient = ts_pass(rotor->rotations_in, rotor->rotations_out);
    ts_operand in = ts_from(rotor->rows_in), out = ts_to(rotor->rows_out);
    ts_operand x_re = ts_reg(&rotor->x[0]), x_im = ts_reg(&rotor->x[1]);
    ts_operand y_re = ts_reg(&words[0]), y_im = ts_reg(&words[1]), re = ts_reg(&words[2]);
    ts_operand im = ts_reg(&words[3]), sum_re = ts_reg(&words[4]), sum_im = ts_reg(&words[5]);
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, re, coefficient),      TS_STEP(TS_MOVE, y_re, in),
        TS_STEP(minus, sum_re, re, x_re, y_re), TS_STEP(TS_MOVE, im, coefficient),
        TS_STEP(plus, out, im, x_im, sum_re),   TS_STEP(TS_MOVE, y_im, in),
        TS_STEP(minus, sum_im, re, x_im, y_im), TS_STEP(minus, out, im, x_re, sum_im),
        TS_STEP(TS_MOVE, re, coefficient),      TS_STEP(plus, x_re, re, y_re, x_re),
        TS_STEP(plus, x_im, re, y_im, x_im),    TS_STEP(TS_MOVE, im, coefficient),
        TS_STEP(plus, x_re, im, y_im, x_re),    TS_STEP(minus, x_im, im, y_re, x_im),
    };
    ts_stream(task, count, steps, TS_COUNT(steps));
}

static void apply_real(ts_task *task, Rotor *rotor, int64_t count, ts_op plus, ts_op minus) {
    ts_word element;
    ts_operand coefficient = ts_pass(rotor->rotations_in, rotor->rotations_out);
    ts_operand x = ts_reg(&rotor->x[0]), y = ts_reg(&element);
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, y, ts_from(rotor->rows_in)),
        TS_STEP(minus, ts_to(rotor->rows_out), coefficient, x, y),
        TS_STEP(plus, x, coefficient, y, x),
    };
    ts_stream(task, count, steps, TS_COUNT(steps));
}

void rotation_apply_run(ts_task *task, Rotor *rotor, int64_t count) {
    ts_op plus = rotor->undoes ? TS_FMS : TS_FMA;
    ts_op minus = rotor->undoes ? TS_FMA : TS_FMS;
    if (rotor->width == 2)
        apply_complex(task, rotor, count, plus, minus);
    else
        apply_real(task, rotor, count, plus, minus);
}

static ts_word pass_coefficient(ts_task *task, const Rotor *rotor) {
    ts_word word = ts_receive(task, rotor->rotations_in);
    if (rotor->rotations_out)
        ts_send(task, rotor->rotations_out, word);
    return word;
}

enum { RE, IM };

typedef enum { MINUS = -1, PLUS = 1 } Sign;

// sum + a b, or sum - a b
static ts_word add_product(ts_task *task, ts_word sum, int sign, ts_word a, ts_word b) {
    return sign == PLUS ? ts_fma(task, a, b, sum) : ts_fms(task, a, b, sum);
}

// The product of the next coefficient to arrive, or of its conjugate, and an element.
typedef struct {
    const ts_word *element;
    Sign sign;
    bool is_conjugate;
} Term;

static void send_if_wanted(ts_task *task, ts_channel *out, ts_word word) {
    if (out)
        ts_send(task, out, word);
}

// Each part of the coefficient is used as it arrives, and each part of the sum leaves as soon as it
// is whole. ts_complex_fma would wait for both, and hold up the tiles downstream.
static void add_term(ts_task *task, const Rotor *rotor, ts_word *sum, Term term, ts_channel *out) {
    const ts_word *element = term.element;
    ts_word re = pass_coefficient(task, rotor);
    sum[RE] = add_product(task, sum[RE], term.sign, re, element[RE]);
    if (rotor->width == 1) {
        send_if_wanted(task, out, sum[RE]);
        return;
    }
    sum[IM] = add_product(task, sum[IM], term.sign, re, element[IM]);

    ts_word im = pass_coefficient(task, rotor);
    int im_sign = term.is_conjugate ? -term.sign : term.sign;
    sum[RE] = add_product(task, sum[RE], -im_sign, im, element[IM]);
    send_if_wanted(task, out, sum[RE]);
    sum[IM] = add_product(task, sum[IM], im_sign, im, element[RE]);
    send_if_wanted(task, out, sum[IM]);
}

// Tiles further on still need the coefficient.
static void skip_term(ts_task *task, const Rotor *rotor) {
    for (int part = 0; part < rotor->width; part++)
        pass_coefficient(task, rotor);
}

void rotation_apply(ts_task *task, Rotor *rotor, bool is_full) {
    ts_word p = {0}, t = {0}, y[2] = {{0}}, new_y[2] = {{0}};
    if (is_full) {
        p = pass_coefficient(task, rotor);
        t = pass_coefficient(task, rotor);
    }
    for (int part = 0; part < rotor->width; part++) {
        if (rotor->rows_in)
            y[part] = ts_receive(task, rotor->rows_in);
        new_y[part] = is_full && rotor->rows_out ? ts_mul(task, t, y[part]) : y[part];
    }

    // y' = t y - a x
    Term a_x = {rotor->x, rotor->undoes ? PLUS : MINUS, .is_conjugate = false};
    if (rotor->rows_out)
        add_term(task, rotor, new_y, a_x, rotor->rows_out);
    else
        skip_term(task, rotor);

    // x' = p x + conj(b) y
    Term b_y = {y, rotor->undoes ? MINUS : PLUS, .is_conjugate = true};
    for (int part = 0; is_full && part < rotor->width; part++)
        rotor->x[part] = ts_mul(task, p, rotor->x[part]);
    if (rotor->rows_in)
        add_term(task, rotor, rotor->x, b_y, NULL);
    else
        skip_term(task, rotor);
}
