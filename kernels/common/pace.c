#include "kernels/common/pace.h"

#include "kernels/common/given_keys.h"

#include <inttypes.h>
#include <math.h>

void pace_add_transfer(ts_plan *plan, StripCost *cost, ts_patch whole, ts_region region,
                       double share) {
    ts_number_type type = ts_buffer_type(whole.buffer);
    int64_t rows = whole.pitch ? region.rows.count : 1,
            columns = whole.step ? region.columns.count : 1;
    int64_t runs = rows, run = columns * ts_larger(whole.step, whole.parts);
    if (run == whole.pitch) {
        run *= runs;
        runs = 1;
    }
    if (runs > 1)
        run = ts_larger(run, ts_smaller(ts_ddr_run_numbers(plan, type, whole.pitch), whole.pitch));
    double burst = fmax(ts_rates_of(plan).burst_bytes, 1);
    cost->transfers += share;
    cost->link_bytes += share * (double)ts_bytes_of(type, rows * columns * whole.parts);
    cost->ddr_bytes += share * (double)runs * ceil((double)ts_bytes_of(type, run) / burst) * burst;
    cost->runs += share * (double)(whole.step > whole.parts ? rows * columns : runs);
}

double pace_cycles(ts_plan *plan, StripCost cost, int64_t strips, int64_t pes, int64_t buffers) {
    ts_rates rates = ts_rates_of(plan);
    int64_t clusters = ts_smaller(ts_larger(ts_machine_of(plan)->clusters, 1), pes);
    double each_pe = (double)ts_divide_up(strips, pes);
    double each_cluster = each_pe * (double)ts_divide_up(ts_smaller(pes, strips), clusters);
    each_cluster = fmin(each_cluster, ceil((double)strips / (double)clusters));

    // A link carries gets and puts at the same time, and two threads are at work on them.
    double link_cycles = cost.link_bytes / rates.link_bytes;
    double engine_cycles = cost.transfers * rates.setup_cycles + fmax(link_cycles, cost.runs) / 2;
    double ddr_cycles = (double)strips * cost.ddr_bytes / fmax(rates.ddr_bytes, 1);
    double moving = fmax(ddr_cycles, each_cluster * engine_cycles);

    // A PE has one get under way while it computes or, with one buffer, none.
    double waiting = rates.transfer_cycles + fmax(link_cycles / 2, cost.runs);
    double computing = cost.compute_cycles + rates.loop_cycles;
    double step = buffers > 1 ? fmax(computing, waiting) : computing + waiting;
    double first_and_last = waiting + computing;
    return fmax(moving + computing, moving / each_pe + (each_pe - 1) * step + first_and_last);
}

int64_t pace_best_size(int64_t usual, int64_t most,
                       double (*cycles)(const void *context, int64_t size), const void *context) {
    // The estimate is rough, so another size must gain clearly, and the more so the further off.
    static const double least_doubt = 0.03, doubt_of_an_octave = 0.025;
    double least = cycles(context, usual);
    int64_t best = isfinite(least) ? usual : 1;
    for (int64_t power = 1; power <= most; power *= 2) {
        const int64_t sizes[] = {power, ts_smaller(power + power / 2, most)};
        for (int i = 0; i < TS_COUNT(sizes); i++) {
            double octaves = fabs(log2((double)sizes[i] / (double)usual));
            double doubt = least_doubt + doubt_of_an_octave * octaves;
            double time = cycles(context, sizes[i]) * (1 + doubt);
            if (time < least) {
                least = time;
                best = sizes[i];
            }
        }
    }
    return best;
}

typedef struct {
    const StripSearch *search;
    int64_t pes;
} Trial;

static double cycles_of_trial(const void *context, int64_t size) {
    const Trial *trial = context;
    return trial->search->cycles(trial->search->context, (StripChoice){size, trial->pes});
}

static int64_t best_size_for(const StripSearch *search, int64_t pes) {
    return pace_best_size(search->usual.size, search->most_size, cycles_of_trial,
                          &(Trial){search, pes});
}

// Fewer are tried only to make room for strips of the usual size.
static int64_t default_pes(const StripSearch *search) {
    static const double least_gain = 0.05;
    int64_t best = search->usual.pes;
    double least = INFINITY;
    for (int64_t pes = search->usual.pes; pes > 0; pes = pes * 3 / 4) {
        double time =
            search->cycles(search->context, (StripChoice){best_size_for(search, pes), pes});
        if (time < (1 - least_gain) * least) {
            least = time;
            best = pes;
        }
        if (isfinite(search->cycles(search->context, (StripChoice){search->usual.size, pes})))
            break;
    }
    return best;
}

// Without an estimate: the usual size, halved until it fits.
static int64_t fitting_size(const StripSearch *search, int64_t pes) {
    int64_t size = search->usual.size;
    while (size > 1 && isinf(search->cycles(search->context, (StripChoice){size, pes})))
        size /= 2;
    return size;
}

StripChoice pace_choose(ts_plan *plan, StripSearch search) {
    bool has_size = ts_has_value(plan, search.size_key), is_placed = placement_is_given(plan);
    int64_t pes = ts_choose(plan, "mapping.pes",
                            has_size || is_placed ? search.usual.pes : default_pes(&search));
    int64_t most = ts_machine_of(plan)->pes_per_cluster;
    if (pes > most)
        ts_refuse(plan, "mapping.pes", "mapping.pes is %" PRId64 ", but a cluster has %" PRId64,
                  pes, most);
    if (has_size)
        return (StripChoice){ts_integer(plan, search.size_key), pes};
    int64_t size = is_placed ? fitting_size(&search, pes) : best_size_for(&search, pes);
    return (StripChoice){ts_choose(plan, search.size_key, size), pes};
}
