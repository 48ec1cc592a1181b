#include "models/pe/store_buffer.h"

void store_buffer_send(ts_task *task) {
    MemoryRange *held = &task->path.held_stores;
    if (!held->bytes)
        return;
    trip_post(trip_new(task, *held, true), 0);
    held->bytes = 0;
    trips_hold_back(task);
}

void store_buffer_add(ts_task *task, MemoryRange range) {
    MemoryRange *held = &task->path.held_stores;
    if (range.cluster != held->cluster || range.address != held->address + held->bytes)
        store_buffer_send(task);
    int64_t most = request_bytes(task->machine, range.cluster);
    for (int64_t at = range.address, end = at + range.bytes, part; at < end; at += part) {
        int64_t room = most - at % most;
        part = MIN(room, end - at);
        if (!held->bytes)
            *held = (MemoryRange){range.cluster, .address = at};
        held->bytes += part;
        if (part == room)
            store_buffer_send(task);
    }
}
