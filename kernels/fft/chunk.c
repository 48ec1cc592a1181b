#include "kernels/fft/chunk.h"

#include "kernels/fft/trip.h"
#include "models/include/driver.h"

// With fewer columns than half a burst, a strip would waste more of DDR than a second trip takes.
static int64_t least_whole_chunk(const Fft *fft) {
    return fft->padded * ts_smaller(fft->inner, LEAST_WIDTH / 2);
}

bool fft_takes_one_trip(const Fft *fft, int64_t chunk) {
    return chunk >= least_whole_chunk(fft);
}

// The columns that a strip must have for its runs in DDR to fill bursts, and suit the banks.
static int64_t least_width(ts_plan *plan, const Fft *fft, int64_t columns) {
    int64_t for_banks = ts_ddr_run_numbers(plan, fft->type, 2 * columns) / 2;
    return ts_smaller(ts_larger(LEAST_WIDTH, fft_round_down(for_banks)), columns);
}

int64_t fft_best_chunk(ts_plan *plan, const Fft *fft) {
    // With this many strips, little of a cluster's time goes on its first get and its last put.
    enum { STRIPS_EACH = 8, LEAST_FOR_A_PE = 64, MOST = 32768 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t length = fft->padded, all = length * fft->batch;
    int64_t least = fft_round_down(LEAST_FOR_A_PE * machine->pes_per_cluster);
    int64_t share = fft_round_down(all / (machine->clusters * STRIPS_EACH));
    int64_t chunk = ts_smaller(ts_larger(share, least), MOST);
    // A second trip pays only where long transforms would leave most clusters idle.
    int64_t whole = length * least_width(plan, fft, fft->inner);
    if (whole <= 4 * least || 2 * all / whole > machine->clusters)
        chunk = ts_larger(chunk, whole);
    // A third never does.
    int64_t side = INT64_C(1) << ts_divide_up(fft_levels(length), 2);
    chunk = ts_larger(chunk, LEAST_WIDTH * side);
    // With two, a strip's rows are runs in DDR too.
    if (!fft_takes_one_trip(fft, chunk))
        chunk = ts_larger(chunk, side * least_width(plan, fft, side * fft->inner));
    return chunk;
}

static int64_t words_of_one_trip(const Fft *fft, int64_t chunk, int64_t buffers) {
    int64_t transforms = ts_smaller(chunk / fft->padded, fft->batch);
    int64_t rooms = ts_words_of(fft->type, 4 * buffers * fft->results * transforms);
    int64_t spare = fft_needs_spare_rooms(fft) ? 4 * fft->padded * transforms : 0;
    int64_t table = 2 * fft->padded + (fft_is_padded(fft) ? 2 * (fft->padded + fft->points) : 0) +
                    (fft_is_packed(fft) ? fft->points + 2 : 0);
    return rooms + ts_words_of(fft->work_type, spare + table) +
           (fft->window ? buffers * fft->n : 0);
}

static int64_t words_of_several_trips(const Fft *fft, int64_t chunk, int64_t buffers) {
    // The tables take less than 3 numbers for each point, and a pointwise trip has two more inputs.
    bool has_pointwise = fft->real || fft_is_padded(fft);
    int64_t numbers = 4 * buffers + 3 + (has_pointwise ? 2 * buffers : 0);
    // The first trip and the last have rooms of their own, if they change the type.
    numbers += fft->work_type != fft->type ? 6 * buffers : 0;
    int64_t window = fft->window ? buffers * (1 + fft_is_packed(fft)) : 0;
    return ts_words_of(fft->work_type, numbers * chunk) + window * chunk;
}

int64_t fft_fitting_chunk(const ts_machine *machine, const Fft *fft, int64_t chunk,
                          int64_t buffers) {
    enum { ALIGNMENT_WORDS = 72 };
    while (chunk > 2) {
        bool is_whole = fft_takes_one_trip(fft, chunk);
        int64_t words =
            (is_whole ? words_of_one_trip : words_of_several_trips)(fft, chunk, buffers);
        if (words + ALIGNMENT_WORDS <= machine->scratchpad_words)
            break;
        int64_t least = least_whole_chunk(fft), smaller = fft_round_down(chunk - 1);
        chunk = chunk > least ? ts_larger(smaller, least) : smaller;
    }
    return chunk;
}
