#include "kernels/matmul/matmul.h"

#include <cblas.h>
#include <math.h>

static int64_t useful_operations(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    return 2 * p.m * p.n * p.k;
}

static int64_t w(ts_plan *plan) {
    return 2 * matmul_of(plan).k;
}

// The reference works on squares of this edge, so that it needs little memory of its own.
enum { EDGE = 512 };

// Copies part of a matrix, in double precision.
static void widen(double *to, const float *matrix, int64_t pitch, ts_span rows, ts_span columns) {
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t j = 0; j < columns.count; j++)
            *to++ = matrix[(rows.first + i) * pitch + columns.first + j];
}

// A square of c, with the squared norms of the rows of a and the columns of b that make it.
typedef struct {
    ts_span rows, columns;
    double *a, *b, *c;
    double row_squares[EDGE], column_squares[EDGE];
} Square;

static void add_terms(ts_plan *plan, Square *square, ts_span terms) {
    Matmul p = matmul_of(plan);
    int m = (int)square->rows.count, n = (int)square->columns.count, k = (int)terms.count;
    widen(square->a, ts_tensor_values(plan, "a"), p.k, square->rows, terms);
    widen(square->b, ts_tensor_values(plan, "b"), p.n, terms, square->columns);
    double kept = terms.first > 0;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, square->a, k, square->b, n,
                kept, square->c, n);
    for (int64_t i = 0; i < m; i++)
        square->row_squares[i] += cblas_ddot(k, square->a + i * k, 1, square->a + i * k, 1);
    for (int64_t term = 0; term < k; term++)
        for (int64_t j = 0; j < n; j++)
            square->column_squares[j] += square->b[term * n + j] * square->b[term * n + j];
}

// Slow, since it follows the partial sums of one element, so it is only for an element in doubt.
static double rounding_of_element(ts_plan *plan, const Matmul *p, int64_t row, int64_t column) {
    const float *a = ts_tensor_values(plan, "a"), *b = ts_tensor_values(plan, "b");
    ts_sum sum = {0};
    for (int64_t term = 0; term < p->k; term++)
        ts_sum_add(&sum, (double)a[row * p->k + term] * b[term * p->n + column]);
    return ts_sum_rounding(&sum);
}

static void check_square(ts_plan *plan, Square *square) {
    Matmul p = matmul_of(plan);
    for (int64_t step = 0; step * EDGE < p.k; step++)
        add_terms(plan, square, ts_piece(p.k, EDGE, step));
    double column_norms[EDGE] = {0};
    for (int64_t j = 0; j < square->columns.count; j++)
        column_norms[j] = sqrt(square->column_squares[j]);

    const float *c = ts_tensor_values(plan, "c");
    const double *expected = square->c;
    double relative = ts_rounding(p.k, 1), underflow = ts_rounding(p.k, 0);
    for (int64_t i = 0; i < square->rows.count; i++) {
        double row_norm = sqrt(square->row_squares[i]);
        for (int64_t j = 0; j < square->columns.count; j++, expected++) {
            int64_t row = square->rows.first + i, column = square->columns.first + j;
            const float *actual = &c[row * p.n + column];
            // The sizes of an element's products add up to no more than the norms' product.
            double tolerance = relative * row_norm * column_norms[j] + underflow;
            if (fabs(*actual - *expected) > tolerance)
                tolerance = fmax(tolerance, rounding_of_element(plan, &p, row, column));
            ts_expect_at(plan, actual, *expected, tolerance);
        }
    }
}

static void check(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    int64_t m = ts_smaller(p.m, EDGE), n = ts_smaller(p.n, EDGE), k = ts_smaller(p.k, EDGE);
    double *a = ts_host_memory(plan, m * k, sizeof *a), *b = ts_host_memory(plan, k * n, sizeof *b);
    double *c = ts_host_memory(plan, m * n, sizeof *c);
    for (int64_t i = 0; i * EDGE < p.m; i++) {
        for (int64_t j = 0; j * EDGE < p.n; j++) {
            Square square = {ts_piece(p.m, EDGE, i), ts_piece(p.n, EDGE, j), .a = a, .b = b,
                             .c = c};
            check_square(plan, &square);
        }
    }
}

const ts_kernel matmul_kernel = {
    .name = "matmul",
    .summary = "Matrix multiply, c = a b",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Columns of b and c", .preset = "256", .minimum = 1},
            {"m", TS_INTEGER, "Rows of a and c", .follows = "n", .minimum = 1},
            {"k", TS_INTEGER, "Columns of a, and rows of b", .follows = "n", .minimum = 1},
            {0},
        },
    .mapping =
        (const ts_parameter[]){
            {"r", TS_INTEGER, "Edge of the compute array", .style = "stream", .minimum = 1,
             .maximum = 1024},
            {"block", TS_INTEGER, "Edge of the block of c that a PE works on; 1 is word-level",
             .minimum = 1, .maximum = 4096},
            {"chunk", TS_INTEGER, "Terms of each sum that one transfer brings", .style = "blocked",
             .minimum = 1, .maximum = 65536},
            {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
             .minimum = 1, .maximum = 2},
            {0},
        },
    .inputs = (const ts_tensor[]){{"a", "m, k", .help = "The left factor"},
                                  {"b", "k, n", .help = "The right factor"},
                                  {0}},
    .outputs = (const ts_tensor[]){{"c", "m, n", .help = "The product"}, {0}},
    .stream = matmul_plan_stream,
    .blocked = matmul_plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
};
