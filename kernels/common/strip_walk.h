// Goes through a loop's strips and their pieces, and says what each needs. Planning and running
// both do that.
#pragma once

#include "models/include/tilesim_strips.h"

typedef struct {
    const ts_strip_loop *loop;
    int64_t done;      // strips
    int64_t terms_end; // of the present strip
    ts_strip piece;    // the latest, without its patches
    // If set, it goes through just this region, in the largest strips that the kernel takes.
    const ts_fusion *fusion;
    ts_region region;
} StripWalk;

static inline StripWalk strip_walk_of(const ts_strip_loop *loop) {
    return (StripWalk){loop, .piece = {loop->context, .is_last = true}};
}

static inline StripWalk strip_walk_within(const ts_fusion *fusion, ts_region region) {
    StripWalk walk = strip_walk_of(&fusion->loop);
    walk.fusion = fusion;
    walk.region = region;
    return walk;
}

// For one that has ended: the same again, for another region. A walk is large, and planning takes
// one for every strip.
static inline void strip_walk_restart(StripWalk *walk, ts_region region) {
    walk->region = region;
    walk->done = 0;
}

// Moves on to the next piece. Returns false after the last.
bool strip_walk_next(StripWalk *walk);

// How many strips of the loop's height and width make up its output.
int64_t strip_grid_count(const ts_strip_loop *loop);
// One of those, and the number of the one in which a region starts.
ts_region strip_cell(const ts_strip_loop *loop, int64_t number);
int64_t strip_cell_at(const ts_strip_loop *loop, ts_region region);
ts_region strip_needs(const ts_strip_input *input, const ts_strip *piece);
// That much of an input or an output, close together at the start of a room. What the whole only
// repeats is there once.
ts_patch strip_packed(ts_patch whole, ts_region region, int64_t pitch, ts_buffer *room);

// How many numbers a room needs for that.
int64_t strip_room_numbers(ts_patch whole, ts_region region, int64_t pitch);

// Whether sums that take several pieces wait elsewhere than in the output.
static inline bool strip_has_sum_room(const ts_strip_loop *loop) {
    const ts_buffer *output = loop->output.whole.buffer;
    return output && ts_buffer_type(output) != loop->sum_type;
}
