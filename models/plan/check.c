#include "models/plan/check.h"

#include <float.h>
#include <math.h>

bool plan_check(ts_plan *plan, GError **error) {
    plan->is_checking = true;
    return plan_call(plan, plan->kernel->check, error);
}

static inline void compare(Verdict *verdict, double actual, double expected, double tolerance) {
    double error = fabs(actual - expected);
    if (isnan(error))
        error = INFINITY;
    verdict->compared++;
    verdict->wrong += !(error <= tolerance) || isinf(error);
    verdict->largest_error = MAX(verdict->largest_error, error);
    verdict->largest_expected = MAX(verdict->largest_expected, fabs(expected));
}

void ts_expect(ts_plan *plan, double actual, double expected, double tolerance) {
    compare(&plan->verdict, actual, expected, tolerance);
}

void ts_expect_words(ts_plan *plan, const float *actual, const double *expected, int64_t count,
                     double tolerance) {
    Verdict verdict = plan->verdict;
    for (int64_t i = 0; i < count; i++)
        compare(&verdict, actual[i], expected[i], tolerance);
    plan->verdict = verdict;
}

void plan_expect_tensor(ts_plan *plan, const Tensor *actual, const Tensor *expected,
                        double tolerance) {
    int64_t count = shape_words(&expected->shape);
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double size = fabs((double)tensor_number(expected, i));
        largest = isfinite(size) ? MAX(largest, size) : largest;
    }
    for (int64_t i = 0; i < count; i++) {
        // To the precision of the output, so that a right one is exactly right.
        long double is = tensor_number(actual, i),
                    wanted = actual->exact ? tensor_number(expected, i) : expected->words[i];
        bool is_same = is == wanted || (isnan(is) && isnan(wanted));
        compare(&plan->verdict, is_same ? 0 : (double)(is - wanted), 0, tolerance * largest);
    }
    plan->verdict.largest_expected = MAX(plan->verdict.largest_expected, largest);
}

// The worst case grows with the number of terms, but errors that are not all of one sign grow with
// its root (Higham and Mary, 2019). The last term allows for underflow.
double ts_rounding(int64_t terms, double magnitude) {
    double roundings = fmin((double)terms + 2, 16 * sqrt((double)terms));
    return FLT_EPSILON / 2 * roundings * magnitude + (double)terms * FLT_TRUE_MIN;
}
