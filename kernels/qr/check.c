// Checks a factorisation by its residuals, and against LAPACK's. Every error is scaled like an
// element of r, so that one `max_error` can stand for all of them.
#include "kernels/qr/qr.h"

#include <cblas.h>
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <lapack.h>
#include <math.h>

typedef double complex Number;

// Matrices are column by column, as LAPACK has them.
typedef struct {
    ts_plan *plan;
    Qr qr;
    int m, n;
    Number *a, *r;
    const float *r_words; // as the machine left them
    double *norms;        // of the columns of a
    double rounding, underflow;
} Check;

static Number *matrix_new(const Check *check, int64_t rows, int64_t columns) {
    return ts_host_memory(check->plan, rows * columns, sizeof(Number));
}

static Number *widened(const Check *check, const char *name, int64_t rows) {
    const float *words = ts_tensor_values(check->plan, name);
    Number *matrix = matrix_new(check, rows, check->n);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < check->n; j++, words += check->qr.width)
            matrix[j * rows + i] = words[0] + I * (check->qr.width == 2 ? words[1] : 0);
    return matrix;
}

static double tolerance(const Check *check, int64_t column) {
    return check->rounding * check->norms[column] + check->underflow;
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
    ts_expect_named(check->plan, is_number ? size : NAN, 0, within,
                    "(%s)[%" PRId64 ", %" PRId64 "]", residual, i, j);
}

// Its diagonal is real, and below that it is zero.
static void check_triangle(const Check *check) {
    for (int64_t j = 0, n = check->n; j < n; j++) {
        expect_in_r(check, j, j, creal(check->r[j * n + j]), 0);
        for (int64_t i = j + 1; i < n; i++)
            expect_in_r(check, i, j, 0, 0);
    }
}

// The upper half of sum += factor x* x.
static void add_gram(const Check *check, Number *sum, double factor, const Number *x, int rows) {
    cblas_zherk(CblasColMajor, CblasUpper, CblasConjTrans, check->n, rows, factor, x, rows, 1, sum,
                check->n);
}

// r* r = a* a holds whatever the rank of a, and needs no q.
static void check_gram(const Check *check) {
    Number *residual = matrix_new(check, check->n, check->n);
    add_gram(check, residual, 1, check->r, check->n);
    add_gram(check, residual, -1, check->a, check->m);
    for (int64_t j = 0; j < check->n; j++) {
        for (int64_t i = 0; i <= j; i++) {
            int64_t longer = check->norms[i] > check->norms[j] ? i : j;
            double scale = 2 * check->norms[longer] + check->underflow;
            int64_t shorter = i + j - longer;
            expect_small(check, "r* r - a* a", i, j, residual[j * check->n + i] / scale,
                         tolerance(check, shorter));
        }
    }
}

static void check_q(const Check *check) {
    Number *q = widened(check, "q", check->m), *gram = matrix_new(check, check->n, check->n);
    double scale = check->norms[cblas_idamax(check->n, check->norms, 1)] + check->underflow;
    add_gram(check, gram, 1, q, check->m);
    for (int64_t j = 0; j < check->n; j++)
        for (int64_t i = 0; i <= j; i++)
            expect_small(check, "q* q - I", i, j, (gram[j * check->n + i] - (i == j)) * scale,
                         check->rounding * scale);
    cblas_ztrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, check->m,
                check->n, &(Number){1}, check->r, check->n, q, check->m);
    for (int64_t j = 0, m = check->m; j < check->n; j++)
        for (int64_t i = 0; i < m; i++)
            expect_small(check, "q r - a", i, j, q[j * m + i] - check->a[j * m + i],
                         tolerance(check, j));
}

// For each row of the reference's r, the condition of the columns up to its own, taken at unit
// length. It is how much that row can magnify a rounding error.
static const double *conditions_of(const Check *check, const Number *reference) {
    int n = check->n, rank = 0, failure;
    Number *inverse = matrix_new(check, n, n);
    for (int64_t j = 0; j < n && cabs(reference[j * check->m + j]) > tolerance(check, j); j++) {
        for (int64_t i = 0; i <= j; i++)
            inverse[j * n + i] = reference[j * check->m + i] / check->norms[j];
        rank++;
    }
    LAPACK_ztrtri("U", "N", &rank, inverse, &n, &failure);
    double *conditions = ts_host_memory(check->plan, n, sizeof *conditions), condition = 0;
    for (int64_t j = 0; j < n; j++) {
        condition = hypot(condition, j < rank ? cblas_dznrm2(n, inverse + j * n, 1) : INFINITY);
        conditions[j] = condition;
    }
    return conditions;
}

// Past columns that are nearly dependent, a does not determine r, and only the residuals can tell.

static void check_against_lapack(const Check *check) {
    enum { LAPACK_BLOCK = 64 };
    int room = check->n * LAPACK_BLOCK, failure;
    Number *reference = widened(check, "a", check->m);
    LAPACK_zgeqrf(&check->m, &check->n, reference, &check->m, matrix_new(check, check->n, 1),
                  matrix_new(check, room, 1), &room, &failure);
    const double *conditions = conditions_of(check, reference);
    for (int64_t i = 0, m = check->m, n = check->n; i < n; i++) {
        if (conditions[i] * check->rounding > 0.1)
            break;
        // Both diagonals are real, so a row's phase is a sign.
        double sign = creal(check->r[i * n + i]) * creal(reference[i * m + i]) < 0 ? -1 : 1;
        for (int64_t j = i; j < n; j++)
            expect_in_r(check, i, j, sign * reference[j * m + i],
                        conditions[i] * tolerance(check, j));
    }
}

void qr_check(ts_plan *plan) {
    Qr qr = qr_of(plan);
    // An element goes through m + n rotations, of a few roundings each. Their errors have both
    // signs, so they grow as the root of their number.
    int64_t roundings = 4 * (qr.m + qr.n + 4);
    double growth = fmin((double)roundings + 2, 16 * sqrt((double)roundings));
    Check check = {plan,
                   qr,
                   (int)qr.m,
                   (int)qr.n,
                   .norms = ts_host_memory(plan, qr.n, sizeof(double)),
                   .rounding = growth * FLT_EPSILON / 2,
                   .underflow = ts_rounding(roundings, 0)};
    check.a = widened(&check, "a", qr.m);
    check.r = widened(&check, "r", qr.n);
    check.r_words = ts_tensor_values(plan, "r");
    for (int64_t j = 0; j < qr.n; j++)
        check.norms[j] = cblas_dznrm2(check.m, check.a + j * qr.m, 1);
    check_triangle(&check);
    // This is first, since it can name a wrong element of r.
    check_against_lapack(&check);
    check_gram(&check);
    if (qr.q)
        check_q(&check);
}
