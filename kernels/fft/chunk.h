// How many points a cluster takes at once.
#pragma once

#include "kernels/fft/fft.h"

// Whether a strip of that many points holds whole transforms.
bool fft_takes_one_trip(const Fft *fft, int64_t chunk);
// If there were room for any.
int64_t fft_best_chunk(ts_plan *plan, const Fft *fft);
// The same, but with room for the most that any trip needs, however few the transforms are.
int64_t fft_plain_chunk(ts_plan *plan, const Fft *fft);
// The largest up to `chunk` that there is room for.
int64_t fft_fitting_chunk(const ts_machine *machine, const Fft *fft, int64_t chunk,
                          int64_t buffers);
int64_t fft_default_buffers(ts_plan *plan, const Fft *fft, int64_t chunk);
