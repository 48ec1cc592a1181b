#include "frontends/opencl/device/native.h"

#include "frontends/opencl/device/pointers.h"

#include <string.h>

enum {
    SMALL_VARIABLE_BYTES = 1024,
    // What a stack has beyond a frame of each function, for recursion and arrays of any length.
    LEAST_SPARE_BYTES = 2048,
    SCRATCHPAD_SHARE = 64,
    MOST_SPARE_BYTES = 256 * 1024,
};

static int64_t add_to(int64_t *used, int64_t bytes) {
    int64_t offset = *used;
    *used += whole_granules(bytes);
    return offset;
}

void native_place_variables(Dispatch *dispatch) {
    for (int i = 1; i < dispatch->object_count; i++) {
        Object *object = &dispatch->objects[i];
        if (object->storage == STORAGE_CLUSTER && dispatch->mode != MODE_NATIVE)
            object->storage = STORAGE_FIXED;
        if (object->storage != STORAGE_CLUSTER && object->storage != STORAGE_THREAD)
            continue;
        object->first_values = device_bytes(object->buffer);
        object->buffer = NULL;
        if (object->storage == STORAGE_THREAD) {
            object->offset = add_to(&dispatch->thread_bytes, object->bytes);
        } else if (object->bytes > SMALL_VARIABLE_BYTES) {
            object->offset = add_to(&dispatch->variable_bytes, object->bytes);
        } else {
            object->storage = STORAGE_FIXED;
            object->space = SPACE_LOCAL;
        }
    }
}

int64_t native_size_stacks(Dispatch *dispatch, const ts_machine *machine, int64_t team_size,
                           int64_t spare_bytes) {
    if (dispatch->step_count == 1 && !dispatch->native.is_needed)
        return 0;
    int64_t needed = dispatch->thread_bytes + dispatch->native.frame_bytes;
    dispatch->stack_count = team_size;
    // A program often starts a thread for each PE, while its own waits. If the stacks are too large
    // for that, some go to the heap.
    if (dispatch->native.starts_threads) {
        int64_t fitting = spare_bytes / whole_granules(needed + LEAST_SPARE_BYTES);
        dispatch->stack_count = ts_larger(ts_smaller(team_size + 1, fitting), 1);
    }
    int64_t spare = ts_smaller(machine->scratchpad_words * WORD / SCRATCHPAD_SHARE,
                               spare_bytes / 2 / dispatch->stack_count - needed);
    dispatch->stack_bytes =
        whole_granules(needed + ts_larger(ts_smaller(spare, MOST_SPARE_BYTES), LEAST_SPARE_BYTES));
    return dispatch->stack_count * dispatch->stack_bytes;
}

// Without malloc, it holds only the stacks of threads that outnumber the PEs.
static int64_t heap_bytes(const Dispatch *dispatch) {
    return dispatch->native.has_heap ? HEAP_BYTES
           : dispatch->native.starts_threads
               ? ts_smaller(HEAP_BYTES, MOST_FORKED_THREADS * dispatch->stack_bytes)
               : 0;
}

void native_add_team(ts_plan *plan, Team *team, int64_t team_bytes) {
    const Dispatch *dispatch = team->members->dispatch;
    Places *places = &team->places;
    places->heap = dispatch->stack_count * dispatch->stack_bytes;
    places->end = places->heap + heap_bytes(dispatch);
    places->unused = places->heap;
    places->stacks_offset = team_bytes - places->heap;
    if (places->end > MOST_PLACES)
        ts_refuse(plan, "problem.link", "the functions' arrays are too large for a stack");
    if (places->end)
        places->granules = ts_host_memory(plan, places->end / GRANULE_BYTES, sizeof(Granule));
    int64_t ddr_bytes = dispatch->variable_bytes + heap_bytes(dispatch);
    if (ddr_bytes)
        places->ddr = ts_global_new(plan, "heap and variables", ddr_bytes / WORD);
}

void native_begin(Member *member) {
    const Dispatch *dispatch = member->dispatch;
    const Team *team = member->team;
    member->stack = stack_at(dispatch, member->rank * dispatch->stack_bytes, dispatch->stack_bytes);
    for (int i = 1; !member->rank && i < dispatch->object_count; i++) {
        const Object *object = &dispatch->objects[i];
        if (!object->first_values || object->storage == STORAGE_THREAD)
            continue;
        char *memory =
            device_bytes(object->storage == STORAGE_CLUSTER ? team->places.ddr : team->memory);
        memcpy(memory + object->offset, object->first_values, (size_t)object->bytes);
    }
}

void native_begin_thread(const Member *member, int64_t place) {
    const Dispatch *dispatch = member->dispatch;
    for (int i = 1; i < dispatch->object_count; i++) {
        const Object *object = &dispatch->objects[i];
        if (object->storage != STORAGE_THREAD)
            continue;
        DeviceExtent extent = memory_at_place(member, place + object->offset, object->bytes);
        memcpy(memory_place(&extent), object->first_values, (size_t)object->bytes);
    }
}
