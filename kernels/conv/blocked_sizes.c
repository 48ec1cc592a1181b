// Chooses the blocked convolution's sizes, by an estimate of the time of each that fits. Each strip
// costs a halo and the set-up of its transfers, and so does each PE. But the first and the last
// transfers of a PE are not hidden, and those are shorter if its strips are small.
#include "kernels/common/given_keys.h"
#include "kernels/common/loop_estimate.h"
#include "kernels/common/sizes.h"
#include "kernels/conv/blocked.h"

#include <math.h>

static int64_t columns_of(const ConvBlocking *blocking) {
    return ts_smaller(blocking->chunk, blocking->conv.y.length);
}

static int64_t window_length(const ConvBlocking *blocking) {
    return (columns_of(blocking) - 1) * blocking->conv.step + blocking->most_taps;
}

// Of a signal, in a strip.
static int64_t rows_of(const ConvBlocking *blocking, const Signal *signal) {
    bool serves_all = ts_buffer_words(signal->buffer) == signal->length * signal->width;
    return serves_all ? 1 : conv_blocking_rows(blocking);
}

static bool fits(ts_plan *plan, const ConvBlocking *blocking) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv *conv = &blocking->conv;
    ts_number_type output_type = ts_buffer_type(conv->y.buffer);
    int64_t inputs = conv->width * (rows_of(blocking, &conv->x) * window_length(blocking) +
                                    rows_of(blocking, &conv->h) * blocking->most_taps);
    int64_t outputs = conv->width * blocking->chunk;
    int64_t words = ts_integer(plan, "mapping.buffers") *
                    (ts_words_of(conv->type, inputs) + ts_words_of(output_type, outputs) +
                     3 * SIZE_ALIGNMENT_WORDS);
    words += ts_words_of(conv_real_form_type(conv), conv_real_form_numbers(blocking)) +
             SIZE_ALIGNMENT_WORDS;
    if (conv->sum_type != output_type && blocking->most_taps < conv->h.length)
        words += ts_words_of(conv->sum_type, outputs) + SIZE_ALIGNMENT_WORDS;
    return ts_divide_up(blocking->workers, machine->clusters) * words <= machine->scratchpad_words;
}

// Of one channel in a piece. The Toeplitz matrix is read row by row, and only once.
static double filtering_cycles(const ts_rates *rates, const ConvBlocking *blocking) {
    const Conv *conv = &blocking->conv;
    int64_t terms = conv->width * blocking->most_taps;
    double rate = rates->matrix_products > 0 ? rates->matrix_products / 4 : rates->vector_products;
    double arithmetic = (double)(terms * conv->width) / rate;
    double accesses = 1 + (double)ts_bytes_of(conv->type, terms) / rates->access_bytes;
    return (double)columns_of(blocking) * fmax(arithmetic, accesses) +
           (double)conv->width * rates->loop_cycles;
}

static double estimated_cycles(ts_plan *plan, const ts_rates *rates, const ConvBlocking *blocking) {
    const Conv *conv = &blocking->conv;
    int64_t width = conv->width, rows = conv_blocking_rows(blocking);
    int64_t share = ts_divide_up(conv->channels * conv->y.length, blocking->workers);
    int64_t strips = ts_divide_up(share, blocking->chunk);
    if (rows == 1 && share > conv->y.length)
        strips =
            ts_divide_up(share * ts_divide_up(conv->y.length, blocking->chunk), conv->y.length);
    // The ends of shares and of channels leave some strips short.
    double fullness = fmin((double)share / (double)(strips * blocking->chunk), 1);
    double tap_bytes = loop_estimate_bytes(plan, rates, conv->type, rows_of(blocking, &conv->h),
                                           width * blocking->most_taps, width * conv->h.length);
    LoopWork work = {
        .strips = strips * blocking->workers,
        .pieces = ts_divide_up(conv->h.length, blocking->most_taps),
        .teams = blocking->workers,
        .team_size = 1,
        .buffers = ts_integer(plan, "mapping.buffers"),
        .compute_cycles = fullness * (double)rows * filtering_cycles(rates, blocking),
        .gets = 1,
        .get_bytes = fullness * loop_estimate_bytes(
                                    plan, rates, conv->type, rows_of(blocking, &conv->x),
                                    width * ts_smaller(window_length(blocking), conv->x.length),
                                    width * conv->x.length),
        .put_bytes = fullness * loop_estimate_bytes(plan, rates, ts_buffer_type(conv->y.buffer), 1,
                                                    width * blocking->chunk, 0),
    };
    if (work.pieces > 1 || blocking->chunk >= conv->y.length) {
        work.gets++;
        work.get_bytes += tap_bytes;
    } else {
        work.kept_bytes = tap_bytes;
    }
    return loop_estimate_cycles(plan, rates, work);
}

// With that chunk, or the nearest that suits a share, and the longest pieces that then fit.
static ConvBlocking blocking_with(ts_plan *plan, const Conv *conv, int64_t workers, int64_t chunk) {
    enum { MOST_TAPS = 1024 };
    int64_t length = conv->y.length, taps = conv->h.length;
    int64_t share = ts_divide_up(conv->channels * length, workers);
    chunk = ts_smaller(chunk, share);
    if (share < length && !ts_given_or(plan, "mapping.chunk", 0))
        chunk = size_of_even_pieces(share, chunk);
    ConvBlocking blocking = {*conv, workers, chunk > length ? chunk - chunk % length : chunk,
                             .most_taps = size_of_even_pieces(taps, MOST_TAPS)};
    while (!fits(plan, &blocking) && blocking.most_taps > 1)
        blocking.most_taps = ts_divide_up(blocking.most_taps, 2);
    return blocking;
}

typedef struct {
    ConvBlocking blocking;
    double cycles;
} Choice;

// Without an estimate.
static int64_t usual_workers(const Conv *conv) {
    // Fewer products are not worth the set-up of a PE's transfers.
    enum { LEAST_PRODUCTS = 512 };
    int64_t least_share = ts_divide_up(LEAST_PRODUCTS, conv->h.length * conv->width * conv->width);
    return ts_divide_up(conv->channels * conv->y.length, least_share);
}

// If none fits, the time is infinite and the PEs are the fewest.
static Choice best_workers(ts_plan *plan, const ts_rates *rates, const Conv *conv, int64_t chunk) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t most = ts_smaller(machine->tiles, conv->channels * conv->y.length);
    int64_t usual = placement_is_given(plan) ? usual_workers(conv) : 0;
    int64_t given = ts_smaller(ts_given_or(plan, "mapping.workers", usual), most);
    Choice best = {.cycles = INFINITY};
    for (int64_t workers = given ? given : most; workers;
         workers = given ? 0 : loop_estimate_next_size(most, workers)) {
        ConvBlocking blocking = blocking_with(plan, conv, workers, chunk);
        double cycles = fits(plan, &blocking) ? estimated_cycles(plan, rates, &blocking) : INFINITY;
        if (cycles < best.cycles || isinf(best.cycles))
            best = (Choice){blocking, cycles};
    }
    return best;
}

ConvBlocking conv_blocking_of(ts_plan *plan) {
    Conv conv = conv_with_shorter_filter(conv_of(plan));
    ts_rates rates = ts_rates_of(plan);
    int64_t outputs = conv.channels * conv.y.length, given = ts_given_or(plan, "mapping.chunk", 0);
    Choice best = {.cycles = INFINITY};
    for (int64_t chunk = given ? given : outputs; chunk;
         chunk = given ? 0
                       : loop_estimate_next_size(chunk > conv.y.length ? outputs : conv.y.length,
                                                 chunk)) {
        Choice choice = best_workers(plan, &rates, &conv, chunk);
        if (choice.cycles < best.cycles || isinf(best.cycles))
            best = choice;
    }
    ts_choose(plan, "mapping.workers", best.blocking.workers);
    ts_choose(plan, "mapping.chunk", best.blocking.chunk);
    return best.blocking;
}
