#include "models/pe/access_remote.h"

#include "models/pe/store_buffer.h"

void access_remote(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags) {
    MemoryRange range = {buffer_cluster_at(buffer, offset), buffer->at.address + offset, bytes};
    if (!(flags & ACCESS_WRITES)) {
        trip_read(task, range);
        return;
    }
    store_buffer_add(task, range);
    if (flags & ACCESS_UNCACHED)
        store_buffer_send(task);
}
