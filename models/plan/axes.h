// The shapes that kernels declare, such as "batch..., n + taps - 1".
#pragma once

#include "models/plan/plan.h"

enum { AXIS_MAX_KEYS = 4 };

// Its size is `constant` plus or minus the values of some keys of the problem.
typedef struct {
    int key_count;
    Setting *keys[AXIS_MAX_KEYS];
    int64_t signs[AXIS_MAX_KEYS];
    int64_t constant;
} Axis;

typedef struct {
    int rank;
    enum { FIRST_REQUIRED, FIRST_OPTIONAL, FIRST_MANY } first;
    Axis axes[SHAPE_MAX_RANK];
} Axes;

// These refuse the plan if the kernel's declaration is wrong, or a key has no value.
Axes axes_of(ts_plan *plan, const ts_tensor *tensor);
int64_t axis_size(ts_plan *plan, const Axis *axis);

// The key that a file sets through this axis, or NULL.
static inline Setting *axis_key(const Axis *axis) {
    return axis->key_count == 1 && axis->signs[0] == 1 ? axis->keys[0] : NULL;
}
