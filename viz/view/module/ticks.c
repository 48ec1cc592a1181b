#include "viz/view/module/ticks.h"

#include <glib.h>
#include <math.h>

// Values that are round on paper may come out this share of a step off.
static const double hair = 1e-6;

static double round_step(double least) {
    double decade = pow(10, floor(log10(least)));
    static const double multiples[] = {1, 2, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++)
        if (multiples[i] * decade >= least * (1 - hair))
            return multiples[i] * decade;
    return 10 * decade;
}

Ticks ticks_between(double from, double to, double least_step) {
    enum { MOST_STEPS = 8 };
    double step = round_step(fmax((to - from) / MOST_STEPS, least_step));
    // Not ceil, which would give a negative zero.
    double first = floor(from / step + 1 - hair), last = floor(to / step + hair);
    return (Ticks){first * step, step, (int)(last - first) + 1};
}

Text ticks_time_label(Ticks ticks, int index) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double last = ticks_at(ticks, ticks.count - 1), per_second = 1;
    size_t unit = 0;
    for (; last * per_second < 1 - hair && unit + 1 < G_N_ELEMENTS(units); unit++)
        per_second *= 1000;
    int decimals = (int)fmax(ceil(-log10(ticks.step * per_second) - hair), 0);
    return text_of("%.*f %s", decimals, ticks_at(ticks, index) * per_second, units[unit]);
}
