// The trips of transforms that are too long for a strip: several for each step that is a transform,
// and one for any other. They go to and fro between two buffers in DDR.
#include "kernels/fft/trip.h"

#include <math.h>

enum { MOST_LEGS = 2 * (FFT_MAX_BITS + 2) + FFT_MAX_STEPS };

typedef struct {
    int count;
    Leg legs[MOST_LEGS];
} Legs;

// The least divisor of a length that is no less than its share, if that many are to make it up.
static int64_t even_factor(int64_t length, int factors) {
    if (factors == 1)
        return length;
    int64_t factor = (int64_t)ceil(pow((double)length, 1.0 / factors) * (1 - 1e-12));
    while (length % factor)
        factor++;
    return factor;
}

// Returns false if one of so many trips would be longer than `most`, and could be shorter.
static bool try_transform(Legs *legs, Step step, int trips, int64_t most) {
    int count = legs->count;
    for (int64_t done = 1; trips > 0 && (done < step.reads || count == legs->count); trips--) {
        int64_t length = even_factor(step.reads / done, trips);
        if (length > most && length != fft_least_factor(length))
            return false;
        legs->legs[count++] = (Leg){step, length, .done = done};
        step.rotation = 0;
        done *= length;
    }
    legs->count = count;
    return true;
}

static void add_step(Legs *legs, Step step, int64_t chunk) {
    if (step.kind != TRANSFORM) {
        legs->legs[legs->count++] = (Leg){.step = step};
        return;
    }
    int trips = 1;
    while (!try_transform(legs, step, trips, ts_larger(chunk / LEAST_WIDTH, 2)))
        trips++;
}

static void connect(ts_plan *plan, const Fft *fft, Legs *legs) {
    // y can be one of the two, if it is as large and of the same type.
    ts_buffer *between[] = {NULL, fft_needs_spare_rooms(fft) ? NULL : fft->y};
    for (int i = 0; i < legs->count; i++) {
        Leg *leg = &legs->legs[i];
        ts_buffer **room = &between[(legs->count - i) % 2];
        bool is_last = i + 1 == legs->count;
        if (!*room && !is_last)
            *room = ts_global_new_of(plan, "between", fft->work_type, 2 * fft->padded * fft->batch);
        leg->from = i ? leg[-1].to : fft->x;
        leg->from_length = i ? leg[-1].step.writes : fft->points;
        leg->window = i ? NULL : fft->window;
        leg->to = is_last ? fft->y : *room;
    }
}

Trips fft_long_trips(ts_plan *plan, const Fft *fft, int64_t radix, int64_t chunk) {
    Steps steps = fft_steps_of(fft);
    Legs *legs = ts_host_memory(plan, 1, sizeof *legs);
    // A transform's trip reads complex points, as real samples are if their pairs lie side by side.
    bool has_points = !fft->real || (fft_is_packed(fft) && fft->inner == 1);
    if (!has_points && steps.steps->kind == TRANSFORM)
        add_step(legs, fft_packing_step(fft), chunk);
    for (int i = 0; i < steps.count; i++)
        add_step(legs, steps.steps[i], chunk);
    connect(plan, fft, legs);
    Trips trips = {legs->count, ts_host_memory(plan, legs->count, sizeof(Trip))};
    for (int i = 0; i < legs->count; i++) {
        const Leg *leg = &legs->legs[i];
        trips.trips[i] = leg->step.kind == TRANSFORM
                             ? fft_transform_trip(plan, fft, leg, radix, chunk)
                             : fft_pointwise_trip(plan, fft, leg, chunk);
    }
    return trips;
}
