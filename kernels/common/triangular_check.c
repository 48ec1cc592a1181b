#include "kernels/common/triangular_check.h"

#include <cblas.h>
#include <float.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

HostMatrix host_matrix_new(ts_plan *plan, int64_t rows, int64_t columns, int64_t parts) {
    return (HostMatrix){ts_host_memory(plan, rows * columns * parts, sizeof(double)), rows, columns,
                        parts};
}

void host_matrix_read(ts_plan *plan, HostMatrix matrix, const ts_buffer *tensor, int64_t index) {
    int64_t count = host_matrix_numbers(matrix);
    ts_read_numbers(plan, tensor, index * count, count, matrix.numbers);
}

static void set_element(HostMatrix matrix, int64_t row, int64_t column, double complex value) {
    double *element = matrix.numbers + (row * matrix.columns + column) * matrix.parts;
    element[0] = creal(value);
    if (matrix.parts == 2)
        element[1] = cimag(value);
}

void host_matrix_keep_triangle(HostMatrix matrix, bool is_lower) {
    for (int64_t i = 0; i < matrix.rows; i++)
        for (int64_t j = 0; j < i; j++)
            set_element(matrix, is_lower ? j : i, is_lower ? i : j, 0);
}

void host_matrix_transpose(HostMatrix matrix, bool conjugates) {
    for (int64_t i = 0; i < matrix.rows; i++) {
        for (int64_t j = 0; j <= i; j++) {
            double complex below = host_matrix_at(matrix, i, j);
            double complex above = host_matrix_at(matrix, j, i);
            set_element(matrix, j, i, conjugates ? conj(below) : below);
            set_element(matrix, i, j, conjugates ? conj(above) : above);
        }
    }
}

bool host_matrix_is_finite(HostMatrix matrix) {
    for (int64_t i = 0; i < host_matrix_numbers(matrix); i++)
        if (!isfinite(matrix.numbers[i]))
            return false;
    return true;
}

static double least_normal_of(ts_number_type type) {
    return type == TS_FLOAT16 ? 0x1p-14 : FLT_MIN;
}

Residual residual_new(ts_plan *plan, HostMatrix x) {
    return (Residual){
        ts_type_of(plan, "problem.type"), host_matrix_new(plan, x.rows, x.columns, x.parts),
        host_matrix_new(plan, x.rows, x.columns, 1), host_matrix_new(plan, x.rows, x.rows, 1)};
}

// A number that underflows errs by as much as the least normal one does.
static void take_sizes(HostMatrix sizes, HostMatrix matrix, ts_number_type type) {
    for (int64_t i = 0; i < host_matrix_numbers(sizes); i++) {
        sizes.numbers[i] = least_normal_of(type);
        for (int64_t part = 0; part < matrix.parts; part++)
            sizes.numbers[i] += fabs(matrix.numbers[i * matrix.parts + part]);
    }
}

// x becomes t x.
static void multiply_by_triangle(HostMatrix t, bool is_lower, HostMatrix x) {
    enum CBLAS_UPLO triangle = is_lower ? CblasLower : CblasUpper;
    int n = (int)x.rows, columns = (int)x.columns;
    if (x.parts == 2)
        cblas_ztrmm(CblasRowMajor, CblasLeft, triangle, CblasNoTrans, CblasNonUnit, n, columns,
                    (const double[]){1, 0}, t.numbers, n, x.numbers, columns);
    else
        cblas_dtrmm(CblasRowMajor, CblasLeft, triangle, CblasNoTrans, CblasNonUnit, n, columns, 1,
                    t.numbers, n, x.numbers, columns);
}

void residual_multiply(const Residual *residual, HostMatrix t, bool is_lower, HostMatrix x) {
    memcpy(residual->product.numbers, x.numbers, (size_t)host_matrix_numbers(x) * sizeof(double));
    multiply_by_triangle(t, is_lower, residual->product);
    take_sizes(residual->t_sizes, t, residual->type);
    take_sizes(residual->magnitudes, x, residual->type);
    multiply_by_triangle(residual->t_sizes, is_lower, residual->magnitudes);
}

double residual_rounding(const Residual *residual, int64_t terms, double magnitude) {
    // A pivot's reciprocal or root, and the multiply by it, round as often as this many terms.
    enum { PIVOT_TERMS = 6 };
    double tolerance = ts_rounding(residual->product.parts * (terms + PIVOT_TERMS), magnitude);
    if (residual->type == TS_FLOAT32)
        return tolerance;
    // A narrow type rounds both factors of a term, and a sum each time that it waits in DDR.
    double roundings = 2 + log2((double)terms);
    return tolerance +
           roundings * ts_roundoff(residual->type) * (magnitude + least_normal_of(residual->type));
}

void measure_forward_error(ts_plan *plan, const ts_buffer *output, int64_t index,
                           HostMatrix reference) {
    int64_t count = host_matrix_numbers(reference);
    for (int64_t i = 0; i < count; i++)
        ts_expect_stored(plan, output, index * count + i, reference.numbers[i], INFINITY);
}

MatrixName matrix_name(ts_shape leading, int64_t index) {
    g_autoptr(GString) text = g_string_new(leading.rank ? "matrix " : "the matrix");
    for (int axis = 0; axis < leading.rank; axis++) {
        int64_t inner = ts_shape_product(leading, axis + 1, leading.rank);
        if (leading.rank > 1)
            g_string_append(text, axis ? ", " : "[");
        g_string_append_printf(text, "%" PRId64, index / inner % leading.sizes[axis]);
    }
    MatrixName name;
    g_snprintf(name.text, sizeof name.text, "%s%s", text->str, leading.rank > 1 ? "]" : "");
    return name;
}
