#include "sim/host_memory.h"

#include <glib.h>
#include <malloc.h>
#include <unistd.h>

// The host's memory, or the share of it that a container is given.
static size_t capacity_bytes(void) {
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    g_autofree char *text = NULL;
    g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL);
    size_t allowed = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    return allowed ? MIN(allowed, physical) : physical;
}

bool host_memory_has_room(size_t bytes) {
    enum { TRIFLE_BYTES = 1 << 20 };
    if (bytes < TRIFLE_BYTES)
        return true;
    struct mallinfo2 held = mallinfo2();
    size_t capacity = capacity_bytes();
    return bytes <= capacity - MIN(held.hblkhd + held.uordblks, capacity);
}

void *host_memory_take(size_t count, size_t size) {
    size_t bytes;
    if (!g_size_checked_mul(&bytes, count, size) || !host_memory_has_room(bytes))
        return NULL;
    return g_try_malloc0(bytes);
}
