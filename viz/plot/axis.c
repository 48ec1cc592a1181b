#include "viz/plot/axis.h"

#include "sim/text.h"
#include "study/sweep/series.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const struct {
    const char *column, *label;
} labels[] = {
    {"cycles", "Time (cycles)"},
    {"seconds", "Time (s)"},
    {"gflops", "Useful operations (GFLOP/s)"},
    {"efficiency", "Efficiency of the tiles in use (share of peak)"},
    {"efficiency_compute", "Efficiency of the compute tiles (share of peak)"},
    {"efficiency_machine", "Efficiency of the machine (share of peak)"},
    {"w", "W (input words an output)"},
    {"q", "Q (operations an input word)"},
    {"w_over_q", "W/Q"},
    {"bytes.ddr_read", "Read from DDR (bytes)"},
    {"bytes.ddr_written", "Written to DDR (bytes)"},
    {"bytes.noc", "Carried by the network (bytes)"},
    {"bytes.scratchpad_peak", "Fullest scratchpad (bytes)"},
    {"problem.m", "problem.m (elements)"},
    {"problem.n", "problem.n (elements)"},
    {"problem.k", "problem.k (elements)"},
    {"mapping.r", "mapping.r (tiles)"},
};

// Other keys have their units in their names.
static const char *label_for(const char *column) {
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (names_match(labels[i].column, column))
            return labels[i].label;
    return column;
}

bool axis_read_range(Axis *axis, const char *flag, const char *text, GError **error) {
    g_auto(GStrv) ends = g_strsplit(text ? text : ":", ":", -1);
    axis->low = axis->high = NAN;
    if (g_strv_length(ends) == 2 && (!*ends[0] || series_number(ends[0], &axis->low)) &&
        (!*ends[1] || series_number(ends[1], &axis->high)) && !(axis->low >= axis->high))
        return true;
    return error_set(error, STATUS_BAD_INPUT, "%s %s: expected LOW:HIGH, such as 0:1", flag, text);
}

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_values(GArray *values, const GArray *spots, bool of_x) {
    for (guint i = 0; i < spots->len; i++)
        g_array_append_vals(values, of_x ? &spot_at(spots, i)->x : &spot_at(spots, i)->y, 1);
}

// In order, and each once.
static GArray *values_of(const Chart *chart, bool of_x, bool with_lines) {
    GArray *values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < chart->curves->len; i++) {
        add_values(values, chart_curve(chart, i)->spots, of_x);
        if (with_lines)
            add_values(values, chart_curve(chart, i)->line, of_x);
    }
    g_array_sort(values, compare_values);
    double *data = (double *)values->data;
    guint kept = 0;
    for (guint i = 0; i < values->len; i++)
        if (!kept || data[i] != data[kept - 1])
            data[kept++] = data[i];
    return g_array_set_size(values, kept);
}

// Whether the values span that ratio, and their middle one is nearer the geometric mean.
static bool looks_geometric(const GArray *values, double least_ratio) {
    const double *data = (double *)values->data;
    double low = data[0], high = data[values->len - 1], middle = data[(values->len - 1) / 2];
    return low > 0 && high >= least_ratio * low && values->len > 2 &&
           fabs(middle - sqrt(low * high)) < fabs(middle - (low + high) / 2);
}

static bool settle(Axis *axis, const char *column, const GArray *values, double log_ratio,
                   GError **error) {
    double least = g_array_index(values, double, 0);
    if (!axis->label)
        axis->label = label_for(column);
    if (axis->scale == SCALE_AUTO)
        axis->scale =
            !(axis->low <= 0) && looks_geometric(values, log_ratio) ? SCALE_LOG : SCALE_LINEAR;
    if (axis->scale == SCALE_LOG && (least <= 0 || axis->low <= 0 || axis->high <= 0))
        return error_set(error, STATUS_BAD_INPUT, "a logarithmic axis for %s cannot show %g",
                         column, fmin(least, fmin(axis->low, axis->high)));
    return true;
}

static double position(const Axis *axis, double value) {
    return axis->scale == SCALE_LOG ? log(value) : value;
}

static double value_at(const Axis *axis, double place) {
    return axis->scale == SCALE_LOG ? exp(place) : place;
}

double axis_share(const Axis *axis, double value) {
    double low = position(axis, axis->low);
    return (position(axis, value) - low) / (position(axis, axis->high) - low);
}

// Leaves a margin, so that no point sits on the frame.
static void fit_range(Axis *axis, const GArray *values, double share) {
    double low = position(axis, g_array_index(values, double, 0));
    double high = position(axis, g_array_index(values, double, values->len - 1));
    double margin = high > low ? (high - low) * share : fmax(fabs(low) / 10, 1e-9);
    if (isnan(axis->low))
        axis->low = value_at(axis, low - margin);
    if (isnan(axis->high))
        axis->high = value_at(axis, high + margin);
}

// How many letters fit along the x axis, beside the legend.
static double letters_across(const Chart *chart) {
    glong legend = g_utf8_strlen(chart->legend_title, -1);
    for (guint i = 0; i < chart->curves->len; i++)
        legend = MAX(legend, g_utf8_strlen(chart_curve(chart, i)->name, -1));
    return 85 - (legend ? 6 + (double)MIN(legend, CHART_LONGEST_NAME) : 0);
}

// Fails, and leaves no ticks, if there would be too many or two labels would touch.
static bool add_tick(Axis *axis, double value, double letters) {
    double last = axis->tick_count ? axis->ticks[axis->tick_count - 1] : NAN;
    double needed = snprintf(NULL, 0, TICK_FORMAT TICK_FORMAT, last, value) / 2.0 + 2;
    if (axis->tick_count == AXIS_MAX_TICKS ||
        (axis_share(axis, value) - axis_share(axis, last)) * letters < needed) {
        axis->tick_count = 0;
        return false;
    }
    axis->ticks[axis->tick_count++] = value;
    return true;
}

// A sweep's own values make the best ticks, if they are whole.
static bool tick_values(Axis *axis, const GArray *values, double letters) {
    for (guint i = 0; i < values->len; i++) {
        double value = g_array_index(values, double, i);
        if (value != round(value) || !add_tick(axis, value, letters)) {
            axis->tick_count = 0;
            break;
        }
    }
    return axis->tick_count;
}

// Fails if fewer than three powers are in range.
static bool tick_powers(Axis *axis, double base, double letters) {
    int first = (int)ceil(log(fmax(axis->low, DBL_MIN)) / log(base));
    int last = (int)floor(log(CLAMP(axis->high, DBL_MIN, DBL_MAX)) / log(base));
    for (int stride = 1; !axis->tick_count && last - first >= 2; stride++)
        for (int power = first; power <= last && add_tick(axis, pow(base, power), letters);)
            power += stride;
    return axis->tick_count;
}

// Multiples of 1, 2 or 5 times a power of ten. It may fail, if the range is extreme.
static void tick_steps(Axis *axis, double letters) {
    static const double factors[] = {1, 2, 5, 10, 20, 50, 100};
    double decade = pow(10, floor(log10((axis->high - axis->low) / AXIS_MAX_TICKS)));
    for (size_t i = 0; !axis->tick_count && i < G_N_ELEMENTS(factors); i++) {
        double step = decade * factors[i], first = ceil(axis->low / step);
        for (int count = 0; (first + count) * step <= axis->high &&
                            add_tick(axis, (first + count) * step, letters);)
            count++;
    }
}

static bool are_mostly_powers_of_two(const GArray *values) {
    guint count = 0;
    for (guint i = 0; i < values->len; i++) {
        int exponent;
        count += frexp(g_array_index(values, double, i), &exponent) == 0.5;
    }
    return 2 * count > values->len;
}

// gnuplot's own ticks take no heed of how long their labels are.
static void tick_across(Axis *x, const Chart *chart) {
    g_autoptr(GArray) values = values_of(chart, true, false);
    double letters = letters_across(chart);
    double base = are_mostly_powers_of_two(values) && x->high < 1e10 ? 2 : 10;
    if (!tick_values(x, values, letters) &&
        !(x->scale == SCALE_LOG && (tick_powers(x, base, letters) || tick_powers(x, 2, letters))))
        tick_steps(x, letters);
}

bool axes_settle(Axis *x, Axis *y, const Chart *chart, GError **error) {
    if (!x->label && chart->x_unit)
        x->label = g_intern_string(text_of("%s (%s)", chart->x_name, chart->x_unit).chars);
    g_autoptr(GArray) x_values = values_of(chart, true, true);
    g_autoptr(GArray) y_values = values_of(chart, false, true);
    if (chart->categories->len)
        *x = (Axis){x->label, SCALE_LINEAR, .low = -0.6, .high = chart->categories->len - 0.4};
    if (!settle(x, chart->x_name, x_values, 4, error) ||
        !settle(y, chart->y_name, y_values, chart->style == CHART_BARS ? INFINITY : 100, error))
        return false;
    fit_range(x, x_values, 0.03);
    if (!chart->categories->len)
        tick_across(x, chart);
    if (y->scale == SCALE_LOG)
        fit_range(y, y_values, 0.08);
    else if (isnan(y->low) && !(y->high <= 0) && g_array_index(y_values, double, 0) >= 0)
        y->low = 0;
    if (isnan(y->high) && g_array_index(y_values, double, y_values->len - 1) <= y->low)
        y->high = y->low + 1;
    return true;
}
