// The calls that enqueue reads, writes, copies, fills and maps.
#include "api/opencl/api_call.h"
#include "api/opencl/buffer.h"
#include "api/opencl/transfer.h"

enum {
    FORBIDS_READS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    FORBIDS_WRITES = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
};

// The queue, the wait list, and a buffer that the command uses.
static cl_int check_buffer(const Enqueueing *how, cl_mem buffer) {
    cl_int code = commands_check(how);
    if (code)
        return code;
    if (!handle_is(buffer, KIND_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    return buffer->context == how->queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

// Adds a product, and gives SIZE_MAX for what does not fit.
static size_t add_product(size_t sum, size_t count, size_t bytes) {
    size_t product;
    bool fits =
        g_size_checked_mul(&product, count, bytes) && g_size_checked_add(&sum, sum, product);
    return fits ? sum : SIZE_MAX;
}

static bool is_within_bounds(TransferSide side, TransferExtent extent) {
    if (!extent.row_bytes || !extent.rows || !extent.slices || (!side.buffer && !side.host))
        return false;
    size_t end = add_product(side.offset, 1, extent.row_bytes);
    end = add_product(end, extent.rows - 1, side.row_pitch);
    end = add_product(end, extent.slices - 1, side.slice_pitch);
    return end <= (side.buffer ? side.buffer->bytes : (size_t)PTRDIFF_MAX);
}

// Once its buffers have been checked.
static cl_int enqueue_transfer(const Enqueueing *how, TransferSide to, TransferSide from,
                               TransferExtent extent) {
    if (!is_within_bounds(to, extent) || !is_within_bounds(from, extent))
        return CL_INVALID_VALUE;
    if ((to.host && from.buffer->flags & FORBIDS_READS) ||
        (from.host && to.buffer->flags & FORBIDS_WRITES))
        return CL_INVALID_OPERATION;
    if (transfer_overlaps(to, from, extent))
        return CL_MEM_COPY_OVERLAP;
    return commands_enqueue(how, transfer_new(to, from, extent));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void *to, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, CL_COMMAND_READ_BUFFER, blocks};
    cl_int code = check_buffer(&how, buffer);
    return code
               ? code
               : enqueue_transfer(&how, (TransferSide){.host = to},
                                  (TransferSide){buffer, .offset = offset}, extent_of_bytes(bytes));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *from, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, CL_COMMAND_WRITE_BUFFER, blocks};
    cl_int code = check_buffer(&how, buffer);
    return code ? code
                : enqueue_transfer(&how, (TransferSide){buffer, .offset = offset},
                                   (TransferSide){.host = (void *)from}, extent_of_bytes(bytes));
}

static cl_int check_buffers(const Enqueueing *how, cl_mem from, cl_mem to) {
    cl_int code = check_buffer(how, from);
    return code ? code : check_buffer(how, to);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_COPY_BUFFER};
    cl_int code = check_buffers(&how, from, to);
    return code ? code
                : enqueue_transfer(&how, (TransferSide){to, .offset = to_offset},
                                   (TransferSide){from, .offset = from_offset},
                                   extent_of_bytes(bytes));
}

// ---- Rectangles ----

// A pitch of 0 packs the rows, or the slices.
static bool place_rectangle(TransferSide *side, const size_t *origin, const size_t *region) {
    if (!origin || !region || !region[0])
        return false;
    if (!side->row_pitch)
        side->row_pitch = region[0];
    size_t slice_bytes = add_product(0, region[1], side->row_pitch);
    if (!side->slice_pitch)
        side->slice_pitch = slice_bytes;
    side->offset = add_product(origin[0], origin[1], side->row_pitch);
    side->offset = add_product(side->offset, origin[2], side->slice_pitch);
    return side->row_pitch >= region[0] && side->slice_pitch >= slice_bytes &&
           side->slice_pitch % side->row_pitch == 0;
}

static cl_int enqueue_rectangle(const Enqueueing *how, TransferSide to, const size_t *to_origin,
                                TransferSide from, const size_t *from_origin,
                                const size_t *region) {
    if (!place_rectangle(&to, to_origin, region) || !place_rectangle(&from, from_origin, region))
        return CL_INVALID_VALUE;
    if (to.buffer == from.buffer && to.row_pitch != from.row_pitch &&
        to.slice_pitch != from.slice_pitch)
        return CL_INVALID_VALUE;
    return enqueue_transfer(how, to, from, (TransferExtent){region[0], region[1], region[2]});
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, CL_COMMAND_READ_BUFFER_RECT, blocks};
    TransferSide to = {NULL, host, 0, host_row_pitch, host_slice_pitch};
    TransferSide from = {buffer, NULL, 0, row_pitch, slice_pitch};
    cl_int code = check_buffer(&how, buffer);
    return code ? code : enqueue_rectangle(&how, to, host_origin, from, origin, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, CL_COMMAND_WRITE_BUFFER_RECT, blocks};
    TransferSide to = {buffer, NULL, 0, row_pitch, slice_pitch};
    TransferSide from = {NULL, (void *)host, 0, host_row_pitch, host_slice_pitch};
    cl_int code = check_buffer(&how, buffer);
    return code ? code : enqueue_rectangle(&how, to, origin, from, host_origin, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_COPY_BUFFER_RECT};
    TransferSide to = {target, NULL, 0, to_row_pitch, to_slice_pitch};
    TransferSide from = {source, NULL, 0, from_row_pitch, from_slice_pitch};
    cl_int code = check_buffers(&how, source, target);
    return code ? code : enqueue_rectangle(&how, to, to_origin, from, from_origin, region);
}

// ---- Fills, maps and migrations ----

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_FILL_BUFFER};
    cl_int code = check_buffer(&how, buffer);
    if (code)
        return code;
    bool is_size_of_a_type = pattern_bytes && BUFFER_ALIGNMENT_BYTES % pattern_bytes == 0;
    if (!pattern || !is_size_of_a_type || offset % pattern_bytes || bytes % pattern_bytes ||
        add_product(offset, 1, bytes) > buffer->bytes)
        return CL_INVALID_VALUE;
    TransferSide to = {buffer, .offset = offset};
    return commands_enqueue(&how,
                            bytes ? transfer_new_fill(to, bytes, pattern, pattern_bytes) : NULL);
}

static cl_int check_map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes) {
    cl_map_flags writes = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    if (flags & ~(writes | CL_MAP_READ) ||
        (flags & CL_MAP_WRITE_INVALIDATE_REGION && flags != CL_MAP_WRITE_INVALIDATE_REGION) ||
        !is_within_bounds((TransferSide){buffer, .offset = offset}, extent_of_bytes(bytes)))
        return CL_INVALID_VALUE;
    if ((flags & CL_MAP_READ && buffer->flags & FORBIDS_READS) ||
        (flags & writes && buffer->flags & FORBIDS_WRITES))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

// The host sees the buffer's own values, but takes the time to read them and to write them back.
void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event, cl_int *status) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, CL_COMMAND_MAP_BUFFER, blocks};
    cl_int code = check_buffer(&how, buffer);
    if (code || (code = check_map(buffer, flags, offset, bytes)))
        return refused(status, code);
    Mapping mapping = {buffer_data(buffer) + offset, offset, bytes, flags != CL_MAP_READ};
    Work *reading =
        flags == CL_MAP_WRITE_INVALIDATE_REGION
            ? NULL
            : transfer_new((TransferSide){.host = mapping.pointer},
                           (TransferSide){buffer, .offset = offset}, extent_of_bytes(bytes));
    handle_hold(buffer);
    code = commands_enqueue(&how, reading);
    if (!code)
        g_array_append_val(buffer->mappings, mapping);
    handle_let_go(buffer);
    return code ? refused(status, code) : created(status, mapping.pointer);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_UNMAP_MEM_OBJECT};
    cl_int code = check_buffer(&how, buffer);
    if (code)
        return code;
    for (guint i = 0; i < buffer->mappings->len; i++) {
        Mapping mapping = g_array_index(buffer->mappings, Mapping, i);
        if (mapping.pointer != pointer)
            continue;
        g_array_remove_index(buffer->mappings, i);
        Work *writing =
            mapping.is_written
                ? transfer_new((TransferSide){buffer, .offset = mapping.offset},
                               (TransferSide){.host = pointer}, extent_of_bytes(mapping.bytes))
                : NULL;
        return commands_enqueue(&how, writing);
    }
    return CL_INVALID_VALUE;
}

// All devices share the chip's memory, so nothing moves.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    API_CALL;
    Enqueueing how = {queue, wait_count, wait_list, event, .type = CL_COMMAND_MIGRATE_MEM_OBJECTS};
    cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    cl_int code = commands_check(&how);
    if (!code && (!count || !buffers || flags & ~known))
        code = CL_INVALID_VALUE;
    for (cl_uint i = 0; !code && i < count; i++)
        code = check_buffer(&how, buffers[i]);
    return code ? code : commands_enqueue(&how, NULL);
}
