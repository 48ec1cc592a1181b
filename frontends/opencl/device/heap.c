// A cluster's heap. Its records are on the host, where no stray store can damage them.
//
// Small blocks that are given back wait in a list for their size. Large ones are in one list, in
// order of place, where they join their neighbours.
#include "frontends/opencl/device/native.h"

// In place of the next, for a block that the kernel may free.
#define ALLOCATED UINT32_MAX

// Lists link granules by their numbers. 0 ends a list, as it is that of a stack.
static uint32_t take_large(Places *places, uint32_t length) {
    Granule *granules = places->granules;
    for (uint32_t *link = &places->large_free; *link; link = &granules[*link].next) {
        uint32_t first = *link;
        const Granule *found = &granules[first];
        if (found->length < length)
            continue;
        *link = found->length == length ? found->next : first + length;
        if (found->length > length)
            granules[first + length] = (Granule){0, found->length - length, found->next};
        return first;
    }
    if (length > (places->end - places->unused) / GRANULE_BYTES)
        return 0;
    places->unused += (int64_t)length * GRANULE_BYTES;
    return (uint32_t)(places->unused / GRANULE_BYTES) - length;
}

int64_t heap_take(Team *team, uint64_t bytes) {
    Places *places = &team->places;
    if (bytes > MOST_BLOCK_BYTES)
        return NO_PLACE;
    uint32_t length = (uint32_t)ts_divide_up((int64_t)bytes, GRANULE_BYTES);
    uint32_t first = length < SMALL_LENGTHS ? places->small_free[length] : 0;
    if (first)
        places->small_free[length] = places->granules[first].next;
    else if (!(first = take_large(places, length)))
        return NO_PLACE;
    places->granules[first] = (Granule){(uint32_t)bytes, length, 0};
    return (int64_t)first * GRANULE_BYTES;
}

static void give_back_large(Places *places, uint32_t first) {
    Granule *granules = places->granules;
    uint32_t *link = &places->large_free, length = granules[first].length;
    while (*link && *link + granules[*link].length < first)
        link = &granules[*link].next;
    uint32_t next = *link;
    if (next && next < first) {
        first = next;
        length += granules[next].length;
        next = granules[next].next;
    }
    if (next == first + length) {
        length += granules[next].length;
        next = granules[next].next;
    }
    granules[first] = (Granule){0, length, next};
    bool is_last = first + length == places->unused / GRANULE_BYTES;
    if (is_last)
        places->unused = (int64_t)first * GRANULE_BYTES;
    *link = is_last ? 0 : first;
}

void heap_give_back(Team *team, int64_t place) {
    Places *places = &team->places;
    uint32_t first = (uint32_t)(place / GRANULE_BYTES);
    Granule *block = &places->granules[first];
    block->bytes = block->next = 0;
    if (block->length >= SMALL_LENGTHS) {
        give_back_large(places, first);
        return;
    }
    block->next = places->small_free[block->length];
    places->small_free[block->length] = first;
}

uint64_t opencl_allocate(Core *core, int64_t site, uint64_t heap, uint64_t bytes) {
    opencl_pause(core, site);
    int64_t place = heap_take(member_of(core)->team, bytes ? bytes : 1);
    if (place == NO_PLACE)
        return 0;
    member_of(core)->team->places.granules[place / GRANULE_BYTES].next = ALLOCATED;
    return heap | place_bits(place);
}

uint64_t opencl_block_bytes(Core *core, int64_t site, uint64_t heap, uint64_t pointer) {
    Member *member = member_of(core);
    const Places *places = &member->team->places;
    int64_t place = place_in(pointer);
    if (pointer != (heap | place_bits(place)) || place < places->heap || place >= places->end)
        member_fault(member, site, "it frees a pointer that malloc or new did not return");
    const Granule *block = &places->granules[place / GRANULE_BYTES];
    if (block->next != ALLOCATED)
        member_fault(member, site, "it frees a block that is already free");
    return block->bytes;
}

void opencl_release(Core *core, int64_t site, uint64_t heap, uint64_t pointer) {
    opencl_pause(core, site);
    opencl_block_bytes(core, site, heap, pointer);
    heap_give_back(member_of(core)->team, place_in(pointer));
}
