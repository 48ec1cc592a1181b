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

// Copies a patch, in double precision, and adds the squares of its words up by row or by column.
static void widen(double *to, const float *matrix, int64_t pitch, ts_span rows, ts_span columns,
                  double *squares, bool by_row) {
    for (int64_t i = 0; i < rows.count; i++, to += columns.count) {
        const float *row = matrix + (rows.first + i) * pitch + columns.first;
        for (int64_t j = 0; j < columns.count; j++)
            to[j] = row[j];
        if (by_row)
            squares[i] += cblas_ddot((int)columns.count, to, 1, to, 1);
        else
            for (int64_t j = 0; j < columns.count; j++)
                squares[j] += to[j] * to[j];
    }
}

static void check_patch(ts_plan *plan, ts_span rows, ts_span columns, double *a, double *b,
                        double *c) {
    Matmul p = matmul_of(plan);
    double row_squares[EDGE] = {0}, column_norms[EDGE] = {0};
    for (int64_t step = 0; step * EDGE < p.k; step++) {
        ts_span terms = ts_piece(p.k, EDGE, step);
        widen(a, ts_tensor_values(plan, "a"), p.k, rows, terms, row_squares, true);
        widen(b, ts_tensor_values(plan, "b"), p.n, terms, columns, column_norms, false);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows.count, (int)columns.count,
                    (int)terms.count, 1, a, (int)terms.count, b, (int)columns.count, step > 0, c,
                    (int)columns.count);
    }
    for (int64_t j = 0; j < columns.count; j++)
        column_norms[j] = sqrt(column_norms[j]);
    // The sizes of an element's products add up to no more than the norms' product.
    const float *actual = ts_tensor_values(plan, "c") + rows.first * p.n + columns.first;
    double underflow = ts_rounding(p.k, 0);
    for (int64_t i = 0; i < rows.count; i++) {
        double scale = ts_rounding(p.k, sqrt(row_squares[i]));
        for (int64_t j = 0; j < columns.count; j++)
            ts_expect(plan, actual[i * p.n + j], c[i * columns.count + j],
                      scale * column_norms[j] + underflow);
    }
}

static void check(ts_plan *plan) {
    Matmul p = matmul_of(plan);
    int64_t m = ts_smaller(p.m, EDGE), n = ts_smaller(p.n, EDGE), k = ts_smaller(p.k, EDGE);
    double *a = ts_host_memory(plan, m * k, sizeof *a), *b = ts_host_memory(plan, k * n, sizeof *b);
    double *c = ts_host_memory(plan, m * n, sizeof *c);
    for (int64_t i = 0; i * EDGE < p.m; i++)
        for (int64_t j = 0; j * EDGE < p.n; j++)
            check_patch(plan, ts_piece(p.m, EDGE, i), ts_piece(p.n, EDGE, j), a, b, c);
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
