#include "kernels/qr/estimate.h"

#include <math.h>

enum { WORD_BYTES = 4 };

// ---- A PE ----

static int64_t accesses_for(const ts_rates *rates, int64_t words) {
    return ts_divide_up(words * WORD_BYTES, (int64_t)rates->access_bytes);
}

// A block multiply is bound by its arithmetic, by its longest sum, or by its loads and stores.
// Those follow the 8 x 8 results that it keeps in registers.
static double multiply_cycles(const ts_rates *rates, int64_t rows, int64_t terms, int64_t columns,
                              int64_t accesses) {
    double arithmetic = (double)(rows * columns * terms) / rates->vector_products;
    double chain = (double)(ts_divide_up(rows * columns, 64) * terms) * rates->chain_cycles;
    return fmax(fmax(arithmetic, chain), (double)accesses) + rates->loop_cycles;
}

// c -= y v* c, for a PE's part of c, and that many reflections at once.
static double reflect_cycles(const Estimator *estimator, int64_t rows, int64_t columns,
                             int64_t reflections) {
    const ts_rates *rates = &estimator->rates;
    int64_t width = estimator->qr.width, words = columns * width, depth = reflections * width;
    int64_t of_c = rows * accesses_for(rates, words);
    int64_t of_v = rows * accesses_for(rates, depth) * ts_divide_up(words, 8);
    double between = (double)width * rates->loop_cycles + (double)(depth * words);
    return multiply_cycles(rates, depth, rows, words, of_v + of_c * ts_divide_up(depth, 8)) +
           between + multiply_cycles(rates, rows, depth, words, of_v + 3 * of_c);
}

// To form a reflection, with a load of each row for each of three passes.
static double form_cycles(const Estimator *estimator, int64_t rows, int64_t team) {
    const ts_rates *rates = &estimator->rates;
    double sharing = team > 1 ? rates->barrier_cycles + 2 * rates->loop_cycles : 0;
    return 3 * (double)rows + rates->root_cycles + rates->divide_cycles + 6 * rates->loop_cycles +
           sharing;
}

// To apply one, on each of a team's PEs.
static double apply_cycles(const Estimator *estimator, int64_t rows, int64_t columns,
                           int64_t team) {
    const ts_rates *rates = &estimator->rates;
    int64_t words = columns * estimator->qr.width;
    int64_t accesses = 2 * team * accesses_for(rates, words);
    double sharing =
        team > 1 ? rates->barrier_cycles + multiply_cycles(rates, 1, team, words, accesses) : 0;
    return reflect_cycles(estimator, rows, columns, 1) + rates->divide_cycles +
           2 * rates->loop_cycles + sharing;
}

// ---- Transfers ----

// For each of that many clusters to move so many words.
static double move_cycles(const Estimator *estimator, double words, int64_t clusters) {
    // What refreshes and turns of the bus leave of DDR's peak, about.
    static const double ddr_efficiency = 0.7;
    const ts_rates *rates = &estimator->rates;
    double ddr_share = rates->ddr_bytes * ddr_efficiency / (double)clusters;
    return words * WORD_BYTES /
           (ddr_share > 0 ? fmin(rates->link_bytes, ddr_share) : rates->link_bytes);
}

// DDR moves whole bursts of each row.
static double block_words(const Estimator *estimator, int64_t rows, int64_t columns) {
    int64_t burst = ts_divide_up((int64_t)estimator->rates.burst_bytes, WORD_BYTES);
    if (columns == estimator->qr.n)
        return (double)(rows * columns * estimator->qr.width);
    return (double)(rows * ts_divide_up(columns * estimator->qr.width, burst) * burst);
}

// A sum over many steps is taken from a few, evenly spread.
enum { MOST_SAMPLES = 16 };

static ts_span sample_of(int64_t steps, int64_t index) {
    ts_span span = ts_share(steps, MOST_SAMPLES, index);
    return (ts_span){span.first + span.count / 2, span.count};
}

// ---- Strips ----

static double matrix_cycles(const Estimator *estimator, int64_t team) {
    const Qr *qr = &estimator->qr;
    double barrier = team > 1 ? estimator->rates.barrier_cycles : 0, cycles = 0;
    for (int64_t i = 0; i < ts_smaller(qr->n, MOST_SAMPLES); i++) {
        ts_span sample = sample_of(qr->n, i);
        int64_t rows = ts_divide_up(qr->m - sample.first, team), columns = qr->n - sample.first;
        double step = form_cycles(estimator, rows, team) + barrier;
        if (columns > 1)
            step += apply_cycles(estimator, rows, columns - 1, team);
        if (qr->q)
            step += apply_cycles(estimator, rows, columns, team) + barrier;
        cycles += step * (double)sample.count;
    }
    return cycles + 2 * (estimator->rates.loop_cycles + barrier);
}

double estimate_strips(const Estimator *estimator, const StripLayout *layout) {
    const Qr *qr = &estimator->qr;
    int64_t clusters = ts_smaller(layout->teams, estimator->machine->clusters);
    int64_t rounds = ts_divide_up(ts_divide_up(qr->batch, layout->matrices), layout->teams);
    int64_t rows = layout->matrices * (qr->m + qr->n + (qr->q ? qr->m : 0));
    double words =
        block_words(estimator, rows, qr->n) * (double)ts_divide_up(layout->teams, clusters);
    double transfers =
        2 * estimator->rates.transfer_cycles + move_cycles(estimator, words, clusters);
    double compute = (double)layout->matrices * matrix_cycles(estimator, layout->team);
    double later_round = layout->buffers == 2 ? fmax(compute, transfers) : compute + transfers;
    return compute + transfers + (double)(rounds - 1) * later_round;
}

// ---- Panels ----

// One factorisation, and how many of its kind share DDR.
typedef struct {
    const Estimator *estimator;
    const Blocking *blocking;
    int64_t rows, clusters, copies;
} Job;

// With the put of the last slab, but not the get of the first.
static double slab_cycles(const Job *job, int64_t height, int64_t columns) {
    const Estimator *estimator = job->estimator;
    const Blocking *blocking = job->blocking;
    if (columns == 0)
        return 0;
    int64_t slab = ts_smaller(blocking->slab, columns), slabs = ts_divide_up(columns, slab);
    int64_t rounds = ts_divide_up(slabs, job->clusters);
    int64_t busy = ts_divide_up(slabs, rounds) * job->copies;
    double move = estimator->rates.transfer_cycles +
                  move_cycles(estimator, block_words(estimator, height, slab), busy);
    double compute =
        estimator->rates.barrier_cycles +
        reflect_cycles(estimator, height, ts_divide_up(slab, blocking->members), blocking->panel);
    // A put overlaps the first half of the next slab, and a get the second.
    double later_round = blocking->buffers == 2 ? fmax(compute, 2 * move) : compute + 2 * move;
    return compute + move + (double)(rounds - 1) * later_round;
}

static double step_cycles(const Job *job, int64_t height, int64_t pivots, int64_t later_columns) {
    const Estimator *estimator = job->estimator;
    const ts_rates *rates = &estimator->rates;
    int64_t members = job->blocking->members, rows = ts_divide_up(height, members);
    int64_t slabs = ts_divide_up(later_columns, job->blocking->slab);
    int64_t busy = ts_larger(ts_smaller(slabs, job->clusters), 1) * job->copies;
    double panel_words = block_words(estimator, height, pivots);
    double get = rates->transfer_cycles + move_cycles(estimator, panel_words, busy);
    double factor = (double)pivots * (form_cycles(estimator, rows, members) + (double)rows +
                                      apply_cycles(estimator, rows, pivots, members));
    double first_slab =
        rates->transfer_cycles +
        move_cycles(estimator,
                    block_words(estimator, height, ts_smaller(job->blocking->slab, later_columns)),
                    busy);
    double cycles = get + fmax(factor, first_slab) + 2 * rates->barrier_cycles +
                    slab_cycles(job, height, later_columns);
    if (!estimator->qr.q)
        return cycles;
    // y and v are saved, and fetched again to be undone.
    return cycles + 3 * get + first_slab + slab_cycles(job, height, later_columns + pivots);
}

static double job_cycles(const Job *job) {
    const Estimator *estimator = job->estimator;
    const Blocking *blocking = job->blocking;
    int64_t n = estimator->qr.n, panels = ts_divide_up(n, blocking->panel);
    double cycles = 0;
    for (int64_t i = 0; i < ts_smaller(panels, MOST_SAMPLES); i++) {
        ts_span sample = sample_of(panels, i);
        ts_span pivots = ts_piece(n, blocking->panel, sample.first);
        int64_t below = job->rows - ts_end(pivots);
        int64_t chunks = ts_larger(ts_divide_up(below, blocking->chunk), 1);
        double step =
            step_cycles(job, pivots.count + below / chunks, pivots.count, n - ts_end(pivots));
        cycles += (double)sample.count * ((double)chunks * step + estimator->rates.transfer_cycles);
    }
    return cycles;
}

double estimate_panels(const Estimator *estimator, const PanelLayout *layout) {
    const Qr *qr = &estimator->qr;
    Job whole = {estimator, &layout->blocking, qr->m, layout->clusters, layout->crews};
    double cycles = 0;
    if (layout->has_bands) {
        cycles =
            job_cycles(&(Job){estimator, &layout->blocking, ts_divide_up(qr->m, layout->clusters),
                              1, layout->crews * layout->clusters});
        whole.rows = layout->clusters * qr->n;
    }
    return (cycles + job_cycles(&whole)) * (double)ts_divide_up(qr->batch, layout->crews);
}
