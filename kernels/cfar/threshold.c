// Where powers are independent and exponential with mean 1, a cell exceeds mu Z with probability
// exp(-mu Z). So the false-alarm rate is the mean of that over the noise estimate Z.
#include "kernels/cfar/threshold.h"

#include <float.h>
#include <math.h>

// The leading half's cells. The trailing half is the same, turned about the cell itself.
static int64_t leading_cells(const Cfar *cfar, Overhang overhang) {
    int64_t before = cfar->across.reach + ts_smaller(overhang.across, 0);
    int64_t above = cfar->down.reach + ts_smaller(overhang.down, 0);
    int64_t below = cfar->down.reach - ts_larger(overhang.down, 0);
    int64_t guard_above = ts_smaller(above, cfar->down.guard);
    int64_t guard_rows = guard_above + 1 + ts_smaller(below, cfar->down.guard);
    int64_t guards = guard_rows * ts_smaller(before, cfar->across.guard);
    return (above + 1 + below) * before - guards + above - guard_above;
}

// Z is the mean of that many cells.
static double rate_of_mean(int64_t cells, double mu) {
    return exp(-(double)cells * log1p(mu / (double)cells));
}

static double log_factorial(int64_t n) {
    int sign;
    return lgamma_r((double)n + 1, &sign);
}

// Of at least `least` successes, which is more than their mean, so that the terms only fall.
static double binomial_tail(int64_t trials, double chance, int64_t least) {
    double ways = log_factorial(trials) - log_factorial(least) - log_factorial(trials - least);
    double term =
        exp(ways + (double)least * log(chance) + (double)(trials - least) * log1p(-chance));
    double sum = 0;
    for (int64_t k = least; k <= trials && term > sum * DBL_EPSILON; k++) {
        sum += term;
        term *= (double)(trials - k) / (double)(k + 1) * chance / (1 - chance);
    }
    return sum;
}

// The false alarms in which Z is the mean of the half with `own` cells. Of those that this half
// would give alone, it is the greater half in a share that is a binomial tail.
static double rate_through_half(CfarMethod method, int64_t own, int64_t other, double mu) {
    double chance = (double)other / ((double)(own + other) + mu);
    double is_greater = binomial_tail(own + other - 1, chance, other);
    return rate_of_mean(own, mu) * (method == CFAR_GO ? is_greater : 1 - is_greater);
}

// The gaps between sorted cells are exponential too, and independent.
static double rate_of_rank(int64_t cells, int64_t rank, double mu) {
    double rate = 1;
    for (int64_t left = cells; left > cells - rank; left--)
        rate *= (double)left / ((double)left + mu);
    return rate;
}

static double false_alarm_rate(CfarMethod method, Threshold at, double mu) {
    if (method == CFAR_OS)
        return rate_of_rank(at.leading + at.trailing, at.rank, mu);
    if (method == CFAR_CA || !at.leading || !at.trailing)
        return rate_of_mean(at.leading + at.trailing, mu);
    return rate_through_half(method, at.leading, at.trailing, mu) +
           rate_through_half(method, at.trailing, at.leading, mu);
}

// The rate falls as mu rises, so bisection finds it. The bounds hold any pfa that the key takes.
static double solve_for_mu(const Cfar *cfar, Threshold at) {
    enum { HALVINGS = 50 };
    double low = 1e-9, high = 1e36;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = sqrt(low * high);
        if (false_alarm_rate(cfar->method, at, middle) > cfar->pfa)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double mu_of(const Cfar *cfar, Overhang overhang, Threshold at) {
    if ((overhang.down && cfar->down.edges == CFAR_SKIP) ||
        (overhang.across && cfar->across.edges == CFAR_SKIP))
        return INFINITY;
    if (!cfar->solved_mu)
        return cfar->mu;
    int64_t row = overhang.down + cfar->down.reach, column = overhang.across + cfar->across.reach;
    double *mu = &cfar->solved_mu[row * (2 * cfar->across.reach + 1) + column];
    if (*mu == 0)
        *mu = solve_for_mu(cfar, at);
    return *mu;
}

Threshold cfar_threshold(const Cfar *cfar, Overhang overhang) {
    Threshold at = {
        .leading = leading_cells(cfar, overhang),
        .trailing = leading_cells(cfar, (Overhang){-overhang.down, -overhang.across}),
    };
    at.rank = ts_divide_up(cfar->rank * (at.leading + at.trailing), cfar_training_cells(cfar));
    at.mu = mu_of(cfar, overhang, at);
    return at;
}
