// W and Q of one run, from the graph of what it really executed.
#pragma once

#include "study/experiment/figures.h"

typedef struct {
    bool is_too_large; // its graph would be, so nothing else is known
    double size;
    int64_t w, w_reachable;
    int64_t outputs, outputs_sampled;
    Figures figures; // of the run, with the kernel's declared W
} Measurement;

// The size is the value of the problem's key `size_key`.
bool measure_dataflow(Measurement *measurement, const Node *experiment, const ts_kernel *kernel,
                      const char *size_key, GError **error);

static inline double measurement_w_over_q(const Measurement *measurement) {
    return (double)measurement->w / measurement->figures.q;
}
