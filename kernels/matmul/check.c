// The reference: BLAS in double precision, a square of c at a time. Each part of a complex line is
// a real line of its own, so a number of c is the sum or the difference of two real sums.
#include "kernels/matmul/matmul.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// The reference works on squares of this many real lines, so that it needs little memory.
enum { EDGE = 512 };

// The lines of a factor that make a square.
typedef struct {
    const Operand *operand;
    int64_t matrix;
    ts_span lines;
    double *terms;      // some of each real line; term by term, if the operand's terms are rows
    double norms[EDGE]; // of the real lines; squared until their last terms are in
} Lines;

typedef struct {
    ts_plan *plan;
    const Matmul *problem;
    Steps steps; // after each of which the machine rounds its sums to a narrow type
    int64_t product;
    Lines a, b;
    double *sums;      // of each real line of a with each of b
    double *narrowing; // the most that those roundings can lose of each sum; NULL if there are none
} Square;

static int64_t real_lines(const Lines *factor) {
    return factor->lines.count * factor->operand->whole.parts;
}

// One term of every real line.
static void take_term(Lines *factor, int64_t term, const double *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        factor->terms[term * count + i] = numbers[i];
        factor->norms[i] += numbers[i] * numbers[i];
    }
}

// The terms of one line, which is a real line for each part.
static void take_line(Lines *factor, int64_t line, const double *numbers, int64_t count) {
    int parts = (int)factor->operand->whole.parts;
    for (int part = 0; part < parts; part++) {
        double *terms = &factor->terms[(line * parts + part) * count];
        cblas_dcopy((int)count, numbers + part, parts, terms, 1);
        factor->norms[line * parts + part] += cblas_ddot((int)count, terms, 1, terms, 1);
    }
}

static void read_terms(ts_plan *plan, Lines *factor, ts_span terms) {
    const Operand *operand = factor->operand;
    ts_patch stored =
        matmul_crop(operand->whole, operand_region(operand, factor->matrix, factor->lines, terms));
    int64_t width = stored.columns * stored.parts;
    double numbers[2 * EDGE];
    for (int64_t row = 0; row < stored.rows; row++) {
        ts_read_numbers(plan, stored.buffer, stored.offset + row * stored.pitch, width, numbers);
        for (int64_t i = 1; operand->is_conjugate && stored.parts == 2 && i < width; i += 2)
            numbers[i] = -numbers[i];
        if (operand->terms_are_rows)
            take_term(factor, row, numbers, width);
        else
            take_line(factor, row, numbers, terms.count);
    }
}

static void add_terms(Square *square, ts_span terms) {
    int m = (int)real_lines(&square->a), n = (int)real_lines(&square->b), k = (int)terms.count;
    read_terms(square->plan, &square->a, terms);
    read_terms(square->plan, &square->b, terms);
    double kept = terms.first > 0;
    bool a_by_terms = square->a.operand->terms_are_rows;
    bool b_by_terms = square->b.operand->terms_are_rows;
    cblas_dgemm(CblasRowMajor, a_by_terms ? CblasTrans : CblasNoTrans,
                b_by_terms ? CblasNoTrans : CblasTrans, m, n, k, 1, square->a.terms,
                a_by_terms ? m : k, square->b.terms, b_by_terms ? n : k, kept, square->sums, n);
}

static void allow_for_narrowing(const Square *square) {
    ts_number_type type = square->problem->sum_type;
    double roundoff = ts_roundoff(type), least_normal = type == TS_FLOAT16 ? 0x1p-14 : 0;
    for (int64_t i = 0; i < real_lines(&square->a) * real_lines(&square->b); i++)
        square->narrowing[i] +=
            roundoff * (fabs(square->sums[i]) + square->narrowing[i] + least_normal);
}

static void take_roots(Lines *factor) {
    for (int64_t i = 0; i < real_lines(factor); i++)
        factor->norms[i] = sqrt(factor->norms[i]);
}

static void multiply(Square *square) {
    const Matmul *p = square->problem;
    size_t m = (size_t)real_lines(&square->a), n = (size_t)real_lines(&square->b);
    memset(square->a.norms, 0, m * sizeof(double));
    memset(square->b.norms, 0, n * sizeof(double));
    if (square->narrowing)
        memset(square->narrowing, 0, m * n * sizeof(double));
    for (ts_span step = {0, 0}; ts_end(step) < p->k;) {
        step = matmul_step_from(&square->steps, ts_end(step));
        for (int64_t i = 0; i * EDGE < step.count; i++)
            add_terms(square, ts_within(step, ts_piece(step.count, EDGE, i)));
        // Only a real sum goes from its last term straight to c.
        if (square->narrowing && (ts_end(step) < p->k || p->parts == 2))
            allow_for_narrowing(square);
    }
    take_roots(&square->a);
    take_roots(&square->b);
}

static double term_of(ts_plan *plan, const Lines *factor, int64_t real_line, int64_t term) {
    const Operand *operand = factor->operand;
    int64_t parts = operand->whole.parts;
    ts_span line = {factor->lines.first + real_line / parts, 1};
    ts_patch element = matmul_crop(
        operand->whole, operand_region(operand, factor->matrix, line, (ts_span){term, 1}));
    return ts_number_at(plan, element.buffer, element.offset + real_line % parts);
}

// Slow, since it follows the partial sums of two real lines, so it is only for a number in doubt.
static double rounding_of_sum(const Square *square, int64_t of_a, int64_t of_b) {
    ts_sum sum = {0};
    for (int64_t term = 0; term < square->problem->k; term++)
        ts_sum_add(&sum, term_of(square->plan, &square->a, of_a, term) *
                             term_of(square->plan, &square->b, of_b, term));
    return ts_sum_rounding(&sum);
}

typedef struct {
    double relative, underflow;
} Rounding;

static void check_number(const Square *square, Rounding rounding, int64_t i, int64_t j,
                         int64_t part) {
    const Matmul *p = square->problem;
    double expected = 0, magnitude = 0, narrowing = 0;
    for (int64_t a_part = 0; a_part < p->parts; a_part++) {
        int64_t b_part = a_part ^ part, of_a = i * p->parts + a_part, of_b = j * p->parts + b_part;
        int64_t at = of_a * real_lines(&square->b) + of_b;
        expected += a_part && b_part ? -square->sums[at] : square->sums[at];
        // The sizes of a sum's products add up to no more than the norms' product.
        magnitude += square->a.norms[of_a] * square->b.norms[of_b];
        narrowing += square->narrowing ? square->narrowing[at] : 0;
    }
    int64_t row = square->product * p->m + square->a.lines.first + i;
    int64_t index = (row * p->n + square->b.lines.first + j) * p->parts + part;
    bool is_exact = ts_is_integer(p->type);
    double tolerance = is_exact ? ts_fixed_rounding(p->parts * p->k, magnitude)
                                : rounding.relative * magnitude + rounding.underflow;
    if (!is_exact &&
        !ts_is_stored(square->plan, p->c.buffer, index, expected, tolerance + narrowing)) {
        double followed = 0;
        for (int64_t a_part = 0; a_part < p->parts; a_part++)
            followed +=
                rounding_of_sum(square, i * p->parts + a_part, j * p->parts + (a_part ^ part));
        tolerance = fmax(tolerance, followed);
    }
    ts_expect_stored(square->plan, p->c.buffer, index, expected, tolerance + narrowing);
}

static void check_square(Square *square) {
    const Matmul *p = square->problem;
    multiply(square);
    Rounding rounding = {ts_rounding(p->parts * p->k, 1), ts_rounding(p->parts * p->k, 0)};
    for (int64_t i = 0; i < square->a.lines.count; i++)
        for (int64_t j = 0; j < square->b.lines.count; j++)
            for (int64_t part = 0; part < p->parts; part++)
                check_number(square, rounding, i, j, part);
}

static void check_product(Square *square) {
    const Matmul *p = square->problem;
    int64_t edge = EDGE / p->parts;
    square->a.matrix = operand_matrix(&p->a, square->product);
    square->b.matrix = operand_matrix(&p->b, square->product);
    for (int64_t i = 0; i * edge < p->m; i++) {
        for (int64_t j = 0; j * edge < p->n; j++) {
            square->a.lines = ts_piece(p->m, edge, i);
            square->b.lines = ts_piece(p->n, edge, j);
            check_square(square);
        }
    }
}

void matmul_check(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    int64_t m = ts_smaller(p.parts * p.m, EDGE), n = ts_smaller(p.parts * p.n, EDGE);
    int64_t k = ts_smaller(p.k, EDGE);
    Square square = {plan,
                     &p,
                     {p.k, .most_terms = p.k},
                     .a = {&p.a, .terms = ts_host_memory(plan, m * k, sizeof(double))},
                     .b = {&p.b, .terms = ts_host_memory(plan, n * k, sizeof(double))},
                     .sums = ts_host_memory(plan, m * n, sizeof(double))};
    if (matmul_narrows_sums(&p)) {
        square.steps = matmul_blocked_steps(plan);
        square.narrowing = ts_host_memory(plan, m * n, sizeof(double));
    }
    for (; square.product < p.batch; square.product++)
        check_product(&square);
}
