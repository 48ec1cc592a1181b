// A row of r may be multiplied by any number of size 1, if that column of q is divided by it. So
// the user's expected values are first turned, row by row, to where they lie nearest the outputs.
#include "kernels/qr/qr.h"

#include <complex.h>
#include <math.h>

// A row of r or a column of q. It is empty if the user expects nothing of that output.
typedef struct {
    const float *actual;
    double *expected;
    int64_t count, stride, width;
} Vector;

static Vector vector_in(Vector tensor, int64_t first, int64_t count, int64_t stride) {
    if (!tensor.expected)
        return (Vector){0};
    return (Vector){tensor.actual + first * tensor.width, tensor.expected + first * tensor.width,
                    count, stride * tensor.width, tensor.width};
}

static double complex expected_at(Vector vector, int64_t index) {
    const double *parts = vector.expected + index * vector.stride;
    return parts[0] + I * (vector.width == 2 ? parts[1] : 0);
}

static double complex actual_at(Vector vector, int64_t index) {
    const float *parts = vector.actual + index * vector.stride;
    return parts[0] + I * (vector.width == 2 ? parts[1] : 0);
}

// Its phase is the turn that brings the expected values nearest to the actual ones.
static double complex correlation(Vector vector) {
    double complex sum = 0;
    for (int64_t i = 0; i < vector.count; i++)
        sum += actual_at(vector, i) * conj(expected_at(vector, i));
    return sum;
}

static void turn(Vector vector, double complex phase) {
    for (int64_t i = 0; i < vector.count; i++) {
        double complex turned = expected_at(vector, i) * phase;
        vector.expected[i * vector.stride] = creal(turned);
        if (vector.width == 2)
            vector.expected[i * vector.stride + 1] = cimag(turned);
    }
}

static double power_of(Vector vector) {
    double sum = 0;
    for (int64_t i = 0; i < vector.count; i++)
        sum += creal(actual_at(vector, i) * conj(actual_at(vector, i)));
    return sum;
}

// One turn serves both, so an r and a q that do not belong together stay wrong. A row of r counts
// by its share of the matrix, so that where it is only rounding, the column of q decides.
static void align_matrix(const Qr *qr, Vector r, Vector q, int64_t index) {
    int64_t m = qr->m, n = qr->n;
    double power = power_of(vector_in(r, index * n * n, n * n, 1));
    for (int64_t i = 0; i < n; i++) {
        Vector row = vector_in(r, (index * n + i) * n, n, 1);
        Vector column = vector_in(q, index * m * n + i, m, n);
        double complex sum = conj(correlation(column)) + (power > 0 ? correlation(row) / power : 0);
        if (!isnormal(cabs(sum)))
            continue;
        turn(row, sum / cabs(sum));
        turn(column, conj(sum) / cabs(sum));
    }
}

static Vector tensor_named(ts_plan *plan, const Qr *qr, const char *name) {
    return (Vector){ts_tensor_values(plan, name), ts_expected_values(plan, name),
                    .width = qr->width};
}

void qr_align_expected(ts_plan *plan) {
    Qr qr = qr_of(plan);
    Vector r = tensor_named(plan, &qr, "r");
    Vector q = qr.q ? tensor_named(plan, &qr, "q") : (Vector){0};
    for (int64_t index = 0; index < qr.batch; index++)
        align_matrix(&qr, r, q, index);
}
