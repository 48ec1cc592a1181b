// Global buffers that `mapping.in_scratchpad` places in a cluster: how they get there, and back.
#include "frontends/opencl/device/team.h"

#include <string.h>

// The host's transfers reach a scratchpad as they reach DDR. What comes from another launch or goes
// to one is moved by DMA, and `is_dma` picks one kind or the other.
static bool is_moved(const Object *object, bool is_back, bool is_dma) {
    const ts_buffer *home = object->home;
    return home && device_is_handed_over(home, is_back) == is_dma;
}

void placed_move_by_host(const Dispatch *dispatch, bool is_back) {
    for (int i = 1; i < dispatch->object_count; i++) {
        const Object *object = &dispatch->objects[i];
        if (!is_moved(object, is_back, false) || (is_back && !object->is_written))
            continue;
        void *near = device_bytes(object->buffer), *far = device_bytes(object->home);
        memcpy(is_back ? far : near, is_back ? near : far, (size_t)object->bytes);
    }
}

// The first PE of each buffer's cluster moves it, before any PE starts or after all have ended.
void placed_move_by_dma(Member *member, bool is_back) {
    const Dispatch *dispatch = member->dispatch;
    DeviceStalls *stalls = stalls_at(member, 0);
    bool has_any = false;
    for (int i = 1; i < dispatch->object_count; i++)
        has_any |= is_moved(&dispatch->objects[i], is_back, true);
    if (has_any && is_back)
        device_barrier(member->device, member->team->set->between_launches, stalls);
    for (int i = 1; i < dispatch->object_count; i++) {
        const Object *object = &dispatch->objects[i];
        if (!is_moved(object, is_back, true) || object->cluster != member->team->index ||
            member->rank)
            continue;
        DeviceExtent near = {object->buffer, 0, object->bytes, {1, 1}, {0, 0}}, far = near;
        far.buffer = object->home;
        ts_dma copy =
            device_copy(member->device, is_back ? &far : &near, is_back ? &near : &far, stalls);
        device_await(member->device, copy, stalls);
    }
    if (has_any && !is_back)
        device_barrier(member->device, member->team->set->between_launches, stalls);
}
