// Bytes of a buffer in some order: runs of consecutive bytes, repeated along up to three axes.
#pragma once

#include "models/parts/buffer.h"

enum { REGION_AXES = 3 };

typedef struct {
    ts_buffer *buffer;
    int64_t offset, run_bytes;
    int64_t count[REGION_AXES], stride[REGION_AXES]; // axis 0 varies fastest
} Region;

static inline Region region_of_bytes(ts_buffer *buffer, int64_t offset, int64_t bytes) {
    return (Region){buffer, offset, bytes, {1, 1, 1}, {0, 0, 0}};
}

// The same words in the same order, on as few axes as will hold them.
ts_view view_simplified(ts_view view);
// INT64_MAX if the product overflows.
int64_t view_words(const ts_view *view);
// Whether it goes through blocks of block floating point, each from its first number to its last.
bool view_has_whole_blocks(const ts_view *view);
// A view of block floating point must have whole blocks.
Region region_of_view(const ts_view *view);

// In a view of two axes.
static inline int64_t view_index(const ts_view *view, int64_t row, int64_t column) {
    return view->offset + row * view->stride[1] + column * view->stride[0];
}

int64_t region_bytes(const Region *region);
// The lowest offset, and one past the highest.
void region_bounds(const Region *region, int64_t *low, int64_t *high);
// Whether they share a byte.
bool regions_overlap(const Region *a, const Region *b);
// False only if it is sure that no byte comes twice.
bool region_may_repeat(const Region *region);
void region_copy(const Region *to, const Region *from);

// Goes through a region, run by run.
typedef struct {
    const Region *region;
    int64_t index[REGION_AXES];
    int64_t run_start, taken; // the present run, and how much of it has gone
} RegionCursor;

static inline RegionCursor region_begin(const Region *region) {
    return (RegionCursor){.region = region, .run_start = region->offset};
}

static inline int64_t region_next_offset(const RegionCursor *cursor) {
    return cursor->run_start + cursor->taken;
}

// Moves on by up to `most` consecutive bytes, and returns how many.
static inline int64_t region_take(RegionCursor *cursor, int64_t most) {
    const Region *region = cursor->region;
    int64_t bytes = MIN(most, region->run_bytes - cursor->taken);
    if ((cursor->taken += bytes) < region->run_bytes)
        return bytes;
    cursor->taken = 0;
    for (int axis = 0; axis < REGION_AXES; axis++) {
        cursor->run_start += region->stride[axis];
        if (++cursor->index[axis] < region->count[axis])
            break;
        cursor->run_start -= region->stride[axis] * region->count[axis];
        cursor->index[axis] = 0;
    }
    return bytes;
}
