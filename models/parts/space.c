#include "models/parts/space.h"

#include "sim/arithmetic.h"

#include <stdbool.h>

// Its start is aligned.
typedef struct {
    int64_t start, end;
} Gap;

static Gap *gap_at(const Space *space, guint index) {
    return &g_array_index(space->gaps, Gap, index);
}

// Nothing can use the bytes between the end of what is taken and the next aligned address.
static int64_t end_of(const Space *space, int64_t address, int64_t bytes) {
    return MIN(round_up(address + bytes, space->alignment_bytes), space->capacity_bytes);
}

int64_t space_take(Space *space, int64_t bytes) {
    if (bytes == 0)
        return 0;
    if (!space->gaps)
        space->gaps = g_array_append_vals(g_array_new(false, false, sizeof(Gap)),
                                          &(Gap){0, space->capacity_bytes}, 1);
    for (guint i = 0; i < space->gaps->len; i++) {
        Gap *gap = gap_at(space, i);
        int64_t address = gap->start;
        if (bytes > gap->end - address)
            continue;
        if ((gap->start = end_of(space, address, bytes)) == gap->end)
            g_array_remove_index(space->gaps, i);
        space->used_bytes += bytes;
        space->peak_bytes = MAX(space->peak_bytes, space->used_bytes);
        return address;
    }
    return -1;
}

static guint first_gap_after(const Space *space, int64_t address) {
    guint low = 0, high = space->gaps->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (gap_at(space, middle)->start > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void join_to_next(Space *space, guint index) {
    if (index + 1 == space->gaps->len ||
        gap_at(space, index)->end != gap_at(space, index + 1)->start)
        return;
    gap_at(space, index)->end = gap_at(space, index + 1)->end;
    g_array_remove_index(space->gaps, index + 1);
}

void space_give_back(Space *space, int64_t address, int64_t bytes) {
    if (bytes == 0)
        return;
    guint index = first_gap_after(space, address);
    Gap freed = {address, end_of(space, address, bytes)};
    g_array_insert_val(space->gaps, index, freed);
    space->used_bytes -= bytes;
    join_to_next(space, index);
    if (index > 0)
        join_to_next(space, index - 1);
}

void space_clear(Space *space) {
    g_clear_pointer(&space->gaps, g_array_unref);
}

void space_snapshot(const Space *space, Snapshot *snapshot) {
    SNAPSHOT_ADD(snapshot, space->used_bytes);
    if (space->used_bytes)
        snapshot_add_bytes(snapshot, space->gaps->data, space->gaps->len * sizeof(Gap));
}
