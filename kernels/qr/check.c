// Checks each factorisation by its residuals, and against LAPACK's. Every error is scaled like an
// element of r, so that one `max_error` can stand for all of them.
#include "kernels/qr/qr.h"

#include <cblas.h>
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <lapack.h>
#include <math.h>
#include <string.h>

typedef double complex Number;

enum { LAPACK_BLOCK = 64 };

// Matrices are column by column, as LAPACK has them. Their room serves the whole batch.
typedef struct {
    ts_plan *plan;
    Qr qr;
    int m, n;
    double rounding, underflow;               // of the arithmetic
    double stored_rounding, stored_underflow; // what outputs of 16 bits add to those
    int64_t index;                            // in the batch
    Number *a, *r;
    const float *r_words; // as the machine left them
    double *norms;        // of the columns of a
    double *conditions;
    Number *tall, *square, *lapack_room; // to work in
} Check;

static Number *matrix_new(const Check *check, int64_t rows, int64_t columns) {
    return ts_host_memory(check->plan, rows * columns, sizeof(Number));
}

// The present matrix of a tensor.
static const float *words_of(const Check *check, const char *name, int64_t rows) {
    return ts_tensor_values(check->plan, name) + check->index * rows * check->n * check->qr.width;
}

static void widen(const Check *check, Number *matrix, const float *words, int64_t rows) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < check->n; j++, words += check->qr.width)
            matrix[j * rows + i] = words[0] + I * (check->qr.width == 2 ? words[1] : 0);
}

static double tolerance(const Check *check, int64_t column) {
    return check->rounding * check->norms[column] + check->underflow;
}

// For a value of that size. Unlike the error of the arithmetic, no condition magnifies it.
static double storing_error(const Check *check, double size) {
    return check->stored_rounding * size + check->stored_underflow;
}

static void expect_in_r(const Check *check, int64_t i, int64_t j, Number expected, double within) {
    int64_t width = check->qr.width;
    const float *element = check->r_words + (i * check->n + j) * width;
    const double parts[] = {creal(expected), cimag(expected)};
    ts_expect_words(check->plan, element, parts, width, within);
}

// An element of a residual, which would be zero without rounding.
static void expect_small(const Check *check, const char *residual, int64_t i, int64_t j,
                         Number element, double within) {
    double size = fmax(fabs(creal(element)), fabs(cimag(element)));
    bool is_number = !isnan(creal(element) + cimag(element));
    if (check->qr.batch == 1)
        ts_expect_named(check->plan, is_number ? size : NAN, 0, within,
                        "(%s)[%" PRId64 ", %" PRId64 "]", residual, i, j);
    else
        ts_expect_named(check->plan, is_number ? size : NAN, 0, within,
                        "(%s)[%" PRId64 ", %" PRId64 "] of matrix %" PRId64, residual, i, j,
                        check->index);
}

// Its diagonal is real, and below that it is zero.
static void check_triangle(const Check *check) {
    for (int64_t j = 0, n = check->n; j < n; j++) {
        expect_in_r(check, j, j, creal(check->r[j * n + j]), 0);
        for (int64_t i = j + 1; i < n; i++)
            expect_in_r(check, i, j, 0, 0);
    }
}

// The upper half of sum = x* x + factor sum.
static void add_gram(const Check *check, Number *sum, double factor, const Number *x, int rows) {
    cblas_zherk(CblasColMajor, CblasUpper, CblasConjTrans, check->n, rows, 1, x, rows, factor, sum,
                check->n);
}

// r* r = a* a holds whatever the rank of a, and needs no q.
static void check_gram(const Check *check) {
    Number *residual = check->square;
    add_gram(check, residual, 0, check->a, check->m);
    add_gram(check, residual, -1, check->r, check->n);
    for (int64_t j = 0; j < check->n; j++) {
        for (int64_t i = 0; i <= j; i++) {
            int64_t longer = check->norms[i] > check->norms[j] ? i : j;
            double scale = 2 * check->norms[longer] + check->underflow + check->stored_underflow;
            int64_t shorter = i + j - longer;
            expect_small(check, "r* r - a* a", i, j, residual[j * check->n + i] / scale,
                         tolerance(check, shorter) + storing_error(check, check->norms[shorter]));
        }
    }
}

static void check_q(const Check *check) {
    Number *q = check->tall, *gram = check->square;
    widen(check, q, words_of(check, "q", check->m), check->m);
    double scale = check->norms[cblas_idamax(check->n, check->norms, 1)] + check->underflow;
    add_gram(check, gram, 0, q, check->m);
    for (int64_t j = 0; j < check->n; j++)
        for (int64_t i = 0; i <= j; i++)
            expect_small(check, "q* q - I", i, j, (gram[j * check->n + i] - (i == j)) * scale,
                         (check->rounding + storing_error(check, 1)) * scale);
    cblas_ztrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, check->m,
                check->n, &(Number){1}, check->r, check->n, q, check->m);
    for (int64_t j = 0, m = check->m; j < check->n; j++)
        for (int64_t i = 0; i < m; i++)
            expect_small(check, "q r - a", i, j, q[j * m + i] - check->a[j * m + i],
                         tolerance(check, j) + storing_error(check, check->norms[j]));
}

// For each row of the reference's r, the condition of the columns up to its own, taken at unit
// length. It is how much that row can magnify a rounding error.
static const double *conditions_of(const Check *check, const Number *reference) {
    int n = check->n, rank = 0, failure;
    Number *inverse = check->square;
    for (int64_t j = 0; j < n && cabs(reference[j * check->m + j]) > tolerance(check, j); j++) {
        for (int64_t i = 0; i <= j; i++)
            inverse[j * n + i] = reference[j * check->m + i] / check->norms[j];
        rank++;
    }
    LAPACK_ztrtri("U", "N", &rank, inverse, &n, &failure);
    double *conditions = check->conditions, condition = 0;
    for (int64_t j = 0; j < n; j++) {
        condition =
            hypot(condition, j < rank ? cblas_dznrm2((int)j + 1, inverse + j * n, 1) : INFINITY);
        conditions[j] = condition;
    }
    return conditions;
}

// Past columns that are nearly dependent, a does not determine r, and only the residuals can tell.
static void check_against_lapack(const Check *check) {
    int room = check->n * LAPACK_BLOCK, failure;
    Number *reference = check->tall;
    memcpy(reference, check->a, (size_t)(check->qr.m * check->qr.n) * sizeof *reference);
    LAPACK_zgeqrf(&check->m, &check->n, reference, &check->m, check->lapack_room,
                  check->lapack_room + check->n, &room, &failure);
    const double *conditions = conditions_of(check, reference);
    for (int64_t i = 0, m = check->m, n = check->n; i < n; i++) {
        if (conditions[i] * check->rounding > 0.1)
            break;
        // Both diagonals are real, so a row's phase is a sign.
        double sign = creal(check->r[i * n + i]) * creal(reference[i * m + i]) < 0 ? -1 : 1;
        for (int64_t j = i; j < n; j++) {
            Number expected = sign * reference[j * m + i];
            double size = fmax(fabs(creal(expected)), fabs(cimag(expected)));
            expect_in_r(check, i, j, expected,
                        conditions[i] * tolerance(check, j) + storing_error(check, size));
        }
    }
}

static void check_matrix(Check *check) {
    check->r_words = words_of(check, "r", check->n);
    widen(check, check->r, check->r_words, check->n);
    widen(check, check->a, words_of(check, "a", check->m), check->m);
    for (int64_t j = 0; j < check->n; j++)
        check->norms[j] = cblas_dznrm2(check->m, check->a + j * check->m, 1);
    check_triangle(check);
    // This is first, since it can name a wrong element of r.
    check_against_lapack(check);
    check_gram(check);
    if (check->qr.q)
        check_q(check);
}

static void allow_for_rounding(Check *check) {
    // An element goes through m + n rotations, of a few roundings each. Their errors have both
    // signs, so they grow as the root of their number.
    int64_t roundings = 4 * (check->qr.m + check->qr.n + 4);
    double growth = fmin((double)roundings + 2, 16 * sqrt((double)roundings));
    check->rounding = growth * FLT_EPSILON / 2;
    check->underflow = ts_rounding(roundings, 0);

    ts_number_type type = ts_buffer_type(check->qr.r);
    if (type == TS_FLOAT32)
        return;
    // A residual has two stored factors, and adds up a column of their errors.
    double least_number = type == TS_FLOAT16 ? 0x1p-24 : 0x1p-133;
    check->stored_rounding = 2 * ts_roundoff(type);
    check->stored_underflow = least_number * sqrt(2.0 * check->n);
}

void qr_check(ts_plan *plan) {
    Qr qr = qr_of(plan);
    Check check = {plan, qr, (int)qr.m, .n = (int)qr.n};
    allow_for_rounding(&check);
    check.a = matrix_new(&check, qr.m, qr.n);
    check.r = matrix_new(&check, qr.n, qr.n);
    check.norms = ts_host_memory(plan, qr.n, sizeof(double));
    check.conditions = ts_host_memory(plan, qr.n, sizeof(double));
    check.tall = matrix_new(&check, qr.m, qr.n);
    check.square = matrix_new(&check, qr.n, qr.n);
    check.lapack_room = matrix_new(&check, qr.n, 1 + LAPACK_BLOCK);
    for (; check.index < qr.batch; check.index++)
        check_matrix(&check);
}
