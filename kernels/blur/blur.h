// A 3 x 3 box blur, as a mean of three across and then a mean of three down.
#pragma once

#include "models/include/tilesim.h"

enum { BLUR_BORDER = 2, BLUR_MEAN_OPERATIONS = 3 };

typedef struct {
    int64_t width, height;
    ts_buffer *image, *blurred;
} Blur;

static inline Blur blur_of(ts_plan *plan) {
    return (Blur){ts_integer(plan, "problem.width"), ts_integer(plan, "problem.height"),
                  ts_tensor_buffer(plan, "image"), ts_tensor_buffer(plan, "blurred")};
}

void blur_plan_stream(ts_plan *plan);
void blur_plan_blocked(ts_plan *plan);
