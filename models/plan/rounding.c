// How far a sum of floats may be from the exact one, and still be right.
//
// Each addition errs by up to one rounding of the partial sum. Where terms cancel, the partial sums
// stay small, and the whole error is a few roundings of the terms' magnitude, however many they
// are. Where the partial sums grow, the error grows with them: we call that part the drift.
#include "models/plan/rounding.h"

#include "models/include/tilesim.h"

#include <float.h>
#include <math.h>

static const double ROUNDING = FLT_EPSILON / 2;

// The long sum that the running check last asked about. A check runs on one thread from start to
// end, and ts_rounding is given no plan in which to keep this.
static _Thread_local struct {
    int64_t terms;
    double magnitude, bound;
} last_asked;

// Enough for terms in any order and of any sign. The worst case grows with their number, but errors
// that are not all of one sign grow with its root (Higham and Mary, 2019).
static double roundings_of_any_sum(int64_t terms) {
    return fmin((double)terms + 2, 16 * sqrt((double)terms));
}

// A sixteenth of the mean term, so that a lost term shows, but no less than sums that cancel need.
static double roundings_that_show_a_term(int64_t terms) {
    return fmax(1 / (16 * ROUNDING * (double)terms), 16);
}

static bool is_long(int64_t terms) {
    return roundings_that_show_a_term(terms) < roundings_of_any_sum(terms);
}

static double roundings_allowed(int64_t terms) {
    // Checks ask about short sums for every number, and this spares them a root and a divide.
    enum { SURELY_SHORT_TERMS = 14 };
    if (terms > 0 && terms <= SURELY_SHORT_TERMS)
        return (double)terms + 2;
    return is_long(terms) ? roundings_that_show_a_term(terms) : roundings_of_any_sum(terms);
}

static double bound_without_drift(int64_t terms, double magnitude) {
    double roundings = roundings_allowed(terms);
    double underflow = (double)terms * FLT_TRUE_MIN;
    return ROUNDING * roundings * magnitude + underflow;
}

static double drift(int64_t terms, double magnitude, double largest_partial) {
    if (!is_long(terms) || !(largest_partial > 0))
        return 0;
    double random_errors = 3 * sqrt((double)terms);
    // Terms that are alike all round the same way, as far as they share a sign.
    double errors_of_one_sign = (double)terms / 2 * largest_partial / magnitude;
    // A sum that has lost a quarter of itself is of no use, whatever the cause.
    return largest_partial * fmin(ROUNDING * (random_errors + errors_of_one_sign), 0.25);
}

void rounding_forget(void) {
    last_asked.terms = 0;
}

double ts_rounding(int64_t terms, double magnitude) {
    double bound = bound_without_drift(terms, magnitude);
    // With no magnitude, the question is about underflow alone.
    if (magnitude > 0) {
        last_asked.terms = terms;
        last_asked.magnitude = magnitude;
        last_asked.bound = bound;
    }
    return bound;
}

double ts_fixed_rounding(int64_t terms, double magnitude) {
    return magnitude < 0x1p53 ? 0 : (double)terms * magnitude * DBL_EPSILON;
}

double rounding_for_value(double tolerance, double expected) {
    if (!last_asked.terms)
        return tolerance;
    // The bound for a magnitude of 1 is a factor, which the check has multiplied by the real one.
    bool is_factor = last_asked.magnitude == 1;
    if (!is_factor && tolerance < last_asked.bound)
        return tolerance;
    double magnitude = is_factor ? tolerance / last_asked.bound : last_asked.magnitude;
    // No sum is larger than its terms together, save for the check's own rounding.
    if (fabs(expected) > magnitude * (1 + ROUNDING))
        return tolerance;
    return tolerance + drift(last_asked.terms, magnitude, fabs(expected));
}

double ts_sum_rounding(const ts_sum *sum) {
    rounding_forget();
    return bound_without_drift(sum->terms, sum->magnitude) +
           drift(sum->terms, sum->magnitude, sum->largest_partial);
}
