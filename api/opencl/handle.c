#include "api/opencl/handle.h"

#include "sim/arena.h"

#include <string.h>

cl_icd_dispatch dispatch_table;

// The loader reads a handle before the driver can check it. So the memory of a freed object stays
// one of its kind, and is used again only after this many others.
enum { KEPT_UNUSED = 1024 };
static GQueue unused[KIND_COUNT];
static Arena arena;
static uint64_t made;

void *handle_new(HandleKind kind, size_t bytes, void (*clear)(void *object)) {
    Handle *handle = unused[kind].length > KEPT_UNUSED ? g_queue_pop_head(&unused[kind])
                                                       : arena_take(&arena, bytes);
    memset(handle, 0, bytes);
    *handle = (Handle){&dispatch_table, kind, .references = 1, .serial = ++made, .clear = clear};
    return handle;
}

static void free_if_unused(Handle *handle) {
    if (handle->references || handle->holds)
        return;
    HandleKind kind = handle->kind;
    handle->kind = KIND_FREED;
    handle->clear(handle);
    g_queue_push_tail(&unused[kind], handle);
}

cl_int handle_retain(void *object, HandleKind kind, cl_int invalid) {
    if (!handle_is(object, kind))
        return invalid;
    ((Handle *)object)->references++;
    return CL_SUCCESS;
}

cl_int handle_release(void *object, HandleKind kind, cl_int invalid) {
    Handle *handle = object;
    if (!handle_is(object, kind) || !handle->references)
        return invalid;
    handle->references--;
    free_if_unused(handle);
    return CL_SUCCESS;
}

void *handle_hold(void *object) {
    if (object)
        ((Handle *)object)->holds++;
    return object;
}

void handle_let_go(void *object) {
    if (!object)
        return;
    ((Handle *)object)->holds--;
    free_if_unused(object);
}
