// A trip takes all the points from global memory through the scratchpads and back, as a strip loop.
// One is enough if a strip can hold whole transforms.
#pragma once

#include "kernels/fft/passes.h"

typedef struct Cluster Cluster;

// The context of its loop. Each cluster has a copy.
typedef struct {
    const Fft *fft;
    ts_strip_loop loop;
    int64_t strip_points;
    const void *cut;      // how its kind of trip cuts strips
    const Passes *passes; // NULL in a pointwise trip
    ts_buffer *fine;      // a table for the twist, or NULL

    const Cluster *cluster;
    ts_buffer *local_table, *local_fine; // the cluster's copies
} Trip;

// A strip of up to `chunk` points must hold a transform.
Trip fft_only_trip(const Fft *fft, const Passes *passes, int64_t chunk);
// Whether it needs two rooms beside those of x and y.
bool fft_needs_spare_rooms(const Fft *fft);
// The same for any strip, with the table as an input, and with the inputs left as they are.
ts_strip_loop fft_general_loop(ts_plan *plan, const Fft *fft, const Passes *passes);

// What a trip of a long transform is to do.
typedef struct {
    Step step;
    int64_t length, done; // of a transform: its share of the length, and the earlier trips'
    ts_buffer *from, *to;
    int64_t from_length; // the points that `from` has for each transform
    ts_buffer *window;   // in the first trip
} Leg;

Trip fft_transform_trip(ts_plan *plan, const Fft *fft, const Leg *leg, int64_t radix,
                        int64_t chunk);
Trip fft_pointwise_trip(ts_plan *plan, const Fft *fft, const Leg *leg, int64_t chunk);

// So many points fill a burst of DDR.
enum { LEAST_WIDTH = 8 };

typedef struct {
    int count;
    Trip *trips;
} Trips;

Trips fft_long_trips(ts_plan *plan, const Fft *fft, int64_t radix, int64_t chunk);
