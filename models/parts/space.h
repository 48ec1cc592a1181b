// The addresses of one memory, handed out first fit.
#pragma once

#include "sim/engine/snapshot.h"

typedef struct {
    int64_t capacity_bytes, alignment_bytes;
    int64_t used_bytes, peak_bytes;
    GArray *gaps; // what is free, in order of address; NULL until the first is taken
} Space;

// The address, or -1 if there is no room.
int64_t space_take(Space *space, int64_t bytes);
// What one call of space_take has taken.
void space_give_back(Space *space, int64_t address, int64_t bytes);
void space_clear(Space *space);
void space_snapshot(const Space *space, Snapshot *snapshot);
