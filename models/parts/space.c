#include "models/parts/space.h"

#include "sim/arithmetic.h"

#include <stdbool.h>

typedef struct {
    int64_t start, end;
} Extent;

int64_t space_take(Space *space, int64_t bytes) {
    if (bytes == 0)
        return 0;
    if (!space->extents)
        space->extents = g_array_new(false, false, sizeof(Extent));
    int64_t start = 0;
    guint index = 0;
    for (; index < space->extents->len; index++) {
        Extent next = g_array_index(space->extents, Extent, index);
        if (bytes <= next.start - start)
            break;
        start = round_up(next.end, space->alignment_bytes);
    }
    if (bytes > space->capacity_bytes - start)
        return -1;
    Extent taken = {start, start + bytes};
    g_array_insert_val(space->extents, index, taken);
    space->used_bytes += bytes;
    space->peak_bytes = MAX(space->peak_bytes, space->used_bytes);
    return start;
}

void space_give_back(Space *space, int64_t address, int64_t bytes) {
    for (guint i = 0; bytes && i < space->extents->len; i++) {
        if (g_array_index(space->extents, Extent, i).start == address) {
            g_array_remove_index(space->extents, i);
            space->used_bytes -= bytes;
            return;
        }
    }
}

void space_clear(Space *space) {
    g_clear_pointer(&space->extents, g_array_unref);
}
