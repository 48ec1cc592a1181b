// The reference: BLAS in double precision, a square of c at a time.
#include "kernels/matmul/matmul.h"

#include "models/include/tilesim_strips.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// The reference works on squares of this edge, so that it needs little memory of its own.
enum { EDGE = 512 };

// A square of c, with the squared norms of the rows of a and the columns of b that make it.
typedef struct {
    ts_plan *plan;
    Matmul problem;
    Steps steps; // after each of which the machine rounds its sums to a narrow type
    ts_span rows, columns;
    double *a, *b, *c;
    double *narrowing; // the most that those roundings can lose of each sum; NULL if there are none
    double row_squares[EDGE], column_squares[EDGE];
} Square;

static void read_part(const Square *square, double *to, const ts_buffer *matrix, int64_t pitch,
                      ts_region part) {
    for (int64_t i = 0; i < part.rows.count; i++)
        ts_read_numbers(square->plan, matrix, (part.rows.first + i) * pitch + part.columns.first,
                        part.columns.count, to + i * part.columns.count);
}

static void add_terms(Square *square, ts_span terms) {
    const Matmul *p = &square->problem;
    int m = (int)square->rows.count, n = (int)square->columns.count, k = (int)terms.count;
    read_part(square, square->a, p->a, p->k, (ts_region){square->rows, terms});
    read_part(square, square->b, p->b, p->n, (ts_region){terms, square->columns});
    double kept = terms.first > 0;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, square->a, k, square->b, n,
                kept, square->c, n);
    for (int64_t i = 0; i < m; i++)
        square->row_squares[i] += cblas_ddot(k, square->a + i * k, 1, square->a + i * k, 1);
    for (int64_t term = 0; term < k; term++)
        for (int64_t j = 0; j < n; j++)
            square->column_squares[j] += square->b[term * n + j] * square->b[term * n + j];
}

static void allow_for_narrowing(const Square *square) {
    ts_number_type type = square->problem.sum_type;
    double roundoff = ts_roundoff(type), least_normal = type == TS_FLOAT16 ? 0x1p-14 : 0;
    for (int64_t i = 0; i < square->rows.count * square->columns.count; i++)
        square->narrowing[i] +=
            roundoff * (fabs(square->c[i]) + square->narrowing[i] + least_normal);
}

static void multiply(Square *square) {
    memset(square->row_squares, 0, sizeof square->row_squares);
    memset(square->column_squares, 0, sizeof square->column_squares);
    if (square->narrowing)
        memset(square->narrowing, 0,
               (size_t)(square->rows.count * square->columns.count) * sizeof(double));
    for (ts_span step = {0, 0}; ts_end(step) < square->problem.k;) {
        if (step.count && square->narrowing)
            allow_for_narrowing(square);
        step = matmul_step_from(&square->steps, ts_end(step));
        for (int64_t i = 0; i * EDGE < step.count; i++)
            add_terms(square, ts_within(step, ts_piece(step.count, EDGE, i)));
    }
}

// Slow, since it follows the partial sums of one element, so it is only for an element in doubt.
static double rounding_of_element(const Square *square, int64_t row, int64_t column) {
    const Matmul *p = &square->problem;
    ts_sum sum = {0};
    for (int64_t term = 0; term < p->k; term++)
        ts_sum_add(&sum, ts_number_at(square->plan, p->a, row * p->k + term) *
                             ts_number_at(square->plan, p->b, term * p->n + column));
    return ts_sum_rounding(&sum);
}

static void check_square(Square *square) {
    const Matmul *p = &square->problem;
    multiply(square);
    double column_norms[EDGE] = {0};
    for (int64_t j = 0; j < square->columns.count; j++)
        column_norms[j] = sqrt(square->column_squares[j]);

    bool is_exact = ts_is_integer(p->type);
    double relative = ts_rounding(p->k, 1), underflow = ts_rounding(p->k, 0);
    for (int64_t i = 0, at = 0; i < square->rows.count; i++) {
        double row_norm = sqrt(square->row_squares[i]);
        for (int64_t j = 0; j < square->columns.count; j++, at++) {
            int64_t row = square->rows.first + i, column = square->columns.first + j;
            int64_t index = row * p->n + column;
            // The sizes of an element's products add up to no more than the norms' product.
            double magnitude = row_norm * column_norms[j], expected = square->c[at];
            double narrowing = square->narrowing ? square->narrowing[at] : 0;
            double tolerance =
                is_exact ? ts_fixed_rounding(p->k, magnitude) : relative * magnitude + underflow;
            if (!is_exact &&
                !ts_is_stored(square->plan, p->c, index, expected, tolerance + narrowing))
                tolerance = fmax(tolerance, rounding_of_element(square, row, column));
            ts_expect_stored(square->plan, p->c, index, expected, tolerance + narrowing);
        }
    }
}

void matmul_check(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    int64_t m = ts_smaller(p.m, EDGE), n = ts_smaller(p.n, EDGE), k = ts_smaller(p.k, EDGE);
    Square square = {plan,
                     p,
                     {p.k, .most_terms = p.k},
                     .a = ts_host_memory(plan, m * k, sizeof(double)),
                     .b = ts_host_memory(plan, k * n, sizeof(double)),
                     .c = ts_host_memory(plan, m * n, sizeof(double))};
    if (matmul_narrows_sums(&p)) {
        square.steps = matmul_blocked_steps(plan);
        square.narrowing = ts_host_memory(plan, m * n, sizeof(double));
    }
    for (int64_t i = 0; i * EDGE < p.m; i++) {
        for (int64_t j = 0; j * EDGE < p.n; j++) {
            square.rows = ts_piece(p.m, EDGE, i);
            square.columns = ts_piece(p.n, EDGE, j);
            check_square(&square);
        }
    }
}
