#include "api/opencl/device.h"

#include "api/include/tilesim_opencl.h"
#include "api/opencl/api_call.h"

static void clear_device(void *object) {
    cl_device_id device = object;
    g_array_unref(device->partition);
    handle_let_go(device->parent);
}

static cl_device_id device_of_clusters(int first_cluster, int clusters) {
    cl_device_id device = handle_new(KIND_DEVICE, sizeof *device, clear_device);
    device->first_cluster = first_cluster;
    device->clusters = clusters;
    device->partition = g_array_new(false, false, sizeof(cl_device_partition_property));
    return device;
}

cl_device_id device_of_chip(void) {
    cl_device_id device = device_of_clusters(0, (int)driver.machine->clusters);
    device->cache_bytes = CACHE_BYTES_AUTO;
    return device;
}

int64_t device_group_items(cl_device_id device) {
    return device->is_linearized ? driver.linearized_items : driver.machine->pes_per_cluster;
}

static int64_t device_reserved_bytes(cl_device_id device) {
    return runtime_reserved_bytes(driver.runtime, device->first_cluster, device->clusters);
}

int64_t device_local_bytes(cl_device_id device) {
    const Machine *machine = driver.machine;
    int64_t cache_bytes =
        device->cache_bytes == CACHE_BYTES_AUTO ? machine_l2_bytes(machine) : device->cache_bytes;
    return MAX(machine->scratchpad.bytes - cache_bytes - device_reserved_bytes(device), 0);
}

int64_t device_group_bytes(cl_device_id device) {
    if (device->cache_bytes != CACHE_BYTES_AUTO)
        return device_local_bytes(device);
    return driver.machine->scratchpad.bytes - device_reserved_bytes(device);
}

// The clusters of each part. Returns the length of the properties, or an error.
static cl_int read_partition(cl_device_id device, const cl_device_partition_property *properties,
                             GArray *parts) {
    if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
        if (properties[1] <= 0 || properties[2])
            return CL_INVALID_VALUE;
        if (properties[1] > device->clusters)
            return CL_DEVICE_PARTITION_FAILED;
        for (int each = (int)properties[1], left = device->clusters; left >= each; left -= each)
            g_array_append_val(parts, each);
        return 3;
    }
    if (properties[0] != CL_DEVICE_PARTITION_BY_COUNTS)
        return CL_INVALID_VALUE;
    int left = device->clusters;
    for (const cl_device_partition_property *count = properties + 1; *count; count++) {
        if (*count < 0 || *count > left)
            return CL_INVALID_DEVICE_PARTITION_COUNT;
        int clusters = (int)*count;
        g_array_append_val(parts, clusters);
        left -= clusters;
    }
    return parts->len ? (cl_int)parts->len + 2 : CL_INVALID_DEVICE_PARTITION_COUNT;
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties,
                          cl_uint room, cl_device_id *devices, cl_uint *count) {
    API_CALL;
    if (!handle_is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(int));
    cl_int length = properties ? read_partition(device, properties, parts) : CL_INVALID_VALUE;
    if (length < 0)
        return length;
    if (devices && room < parts->len)
        return CL_INVALID_VALUE;
    if (count)
        *count = parts->len;
    int first_cluster = device->first_cluster;
    for (guint i = 0; devices && i < parts->len; i++) {
        cl_device_id part = devices[i] =
            device_of_clusters(first_cluster, g_array_index(parts, int, i));
        part->parent = handle_hold(device);
        part->cache_bytes = device->cache_bytes;
        part->is_linearized = device->is_linearized;
        g_array_append_vals(part->partition, properties, (guint)length);
        // Counts have an end of their own, before that of the list.
        if (*properties == CL_DEVICE_PARTITION_BY_COUNTS)
            g_array_append_vals(part->partition, &(cl_device_partition_property){0}, 1);
        first_cluster += part->clusters;
    }
    return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device) {
    QUIET_API_CALL;
    return device == driver.device ? CL_SUCCESS
                                   : handle_retain(device, KIND_DEVICE, CL_INVALID_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device) {
    QUIET_API_CALL;
    return device == driver.device ? CL_SUCCESS
                                   : handle_release(device, KIND_DEVICE, CL_INVALID_DEVICE);
}

// The L2 has whole sets, and leaves at least what is asked for.
cl_int clSetLocalMemSizeTILESIM(cl_device_id device, cl_ulong bytes) {
    API_CALL;
    if (!handle_is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    int64_t scratchpad_bytes = driver.machine->scratchpad.bytes;
    if (bytes > (cl_ulong)scratchpad_bytes || (int64_t)bytes < device_reserved_bytes(device))
        return CL_INVALID_VALUE;
    int64_t rest = scratchpad_bytes - (int64_t)bytes;
    device->cache_bytes = rest - rest % machine_l2_set_bytes(driver.machine);
    return CL_SUCCESS;
}

cl_int clSetExecutionModeTILESIM(cl_device_id device, cl_uint mode) {
    API_CALL;
    if (!handle_is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    if (mode != CL_EXECUTION_MODE_SPMD_TILESIM && mode != CL_EXECUTION_MODE_LINEARIZED_TILESIM)
        return CL_INVALID_VALUE;
    device->is_linearized = mode == CL_EXECUTION_MODE_LINEARIZED_TILESIM;
    return CL_SUCCESS;
}
