// What the checks of `cholesky` and `solve` share. Both judge by the backward error: the product
// t x, where t is triangular, must be as near to b as the rounding of its own terms allows. Unlike
// the error of x, that does not grow with the condition of t.
#pragma once

#include "models/include/tilesim.h"

#include <complex.h>

// A matrix on the host, row by row.
typedef struct {
    double *numbers;
    int64_t rows, columns, parts;
} HostMatrix;

HostMatrix host_matrix_new(ts_plan *plan, int64_t rows, int64_t columns, int64_t parts);
// Reads one of the matrices that the tensor is a stack of.
void host_matrix_read(ts_plan *plan, HostMatrix matrix, const ts_buffer *tensor, int64_t index);
// Sets all outside its lower or upper triangle to zero.
void host_matrix_keep_triangle(HostMatrix matrix, bool is_lower);
// Of a square one, in place.
void host_matrix_transpose(HostMatrix matrix, bool conjugates);
bool host_matrix_is_finite(HostMatrix matrix);

static inline int64_t host_matrix_numbers(HostMatrix matrix) {
    return matrix.rows * matrix.columns * matrix.parts;
}

static inline double complex host_matrix_at(HostMatrix matrix, int64_t row, int64_t column) {
    const double *element = matrix.numbers + (row * matrix.columns + column) * matrix.parts;
    return matrix.parts == 2 ? element[0] + element[1] * I : element[0];
}

// The product t x, and for each of its elements the sum of its terms' sizes.
typedef struct {
    ts_number_type type; // in which the machine stores its results
    HostMatrix product, magnitudes, t_sizes;
} Residual;

Residual residual_new(ts_plan *plan, HostMatrix x);
void residual_multiply(const Residual *residual, HostMatrix t, bool is_lower, HostMatrix x);
// The error to allow in a sum of so many terms, whose sizes add up to `magnitude`.
double residual_rounding(const Residual *residual, int64_t terms, double magnitude);

// The same for an element of the product.
static inline double residual_tolerance(const Residual *residual, int64_t row, int64_t column,
                                        int64_t terms) {
    return residual_rounding(residual, terms,
                             creal(host_matrix_at(residual->magnitudes, row, column)));
}

// Lets the report say how far one matrix of an output is from the reference. Only a value that is
// not finite fails by this.
void measure_forward_error(ts_plan *plan, const ts_buffer *output, int64_t index,
                           HostMatrix reference);

typedef struct {
    char text[200];
} MatrixName;

// "matrix 3" or "matrix [2, 5]" by the leading axes of a batch or, with none, "the matrix".
MatrixName matrix_name(ts_shape leading, int64_t index);
