// clGetDeviceInfo. What `tilesim describe` lists comes from the same place, limits.h.
#include "api/opencl/api_call.h"
#include "api/opencl/buffer.h"
#include "api/opencl/device.h"
#include "api/opencl/platform.h"
#include "frontends/opencl/host/limits.h"

#include <math.h>

typedef struct {
    cl_device_info name;
    size_t bytes;
    uint64_t value;
} Figure;

#define UINT(name, value)                                                                          \
    { name, sizeof(cl_uint), (uint64_t)(value) }
#define ULONG(name, value)                                                                         \
    { name, sizeof(cl_ulong), (uint64_t)(value) }
#define SIZE(name, value)                                                                          \
    { name, sizeof(size_t), (uint64_t)(value) }
#define WIDTHS(type, bytes)                                                                        \
    UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_##type, vector_width(bytes)),                            \
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_##type, vector_width(bytes))

enum {
    REALS = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_FMA | CL_FP_ROUND_TO_NEAREST |
            CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF,
    // Nothing limits these, so they are the largest that programs expect to meet.
    PARAMETER_BYTES_PROMISED = 4096,
    CONSTANT_ARGUMENTS_PROMISED = 64,
    WIDEST_VECTOR = 16,
};

static int64_t vector_width(int64_t element_bytes) {
    return CLAMP(driver.machine->pe.lanes * WORD_BYTES / element_bytes, 1, WIDEST_VECTOR);
}

static cl_int answer_figure(Query query, cl_device_id device, cl_device_info name) {
    const Machine *machine = driver.machine;
    const Figure figures[] = {
        ULONG(CL_DEVICE_TYPE, CL_DEVICE_TYPE_ACCELERATOR),
        UINT(CL_DEVICE_VENDOR_ID, 0),
        UINT(CL_DEVICE_AVAILABLE, true),
        UINT(CL_DEVICE_COMPILER_AVAILABLE, true),
        UINT(CL_DEVICE_LINKER_AVAILABLE, true),
        UINT(CL_DEVICE_REFERENCE_COUNT, device->handle.references),
        UINT(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, device->clusters),
        ULONG(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),
        ULONG(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
        ULONG(CL_DEVICE_QUEUE_PROPERTIES,
              CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
        SIZE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, ceil(1000 / machine->clock_mhz)),
        UINT(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, true),

        UINT(CL_DEVICE_MAX_COMPUTE_UNITS, device->clusters),
        UINT(CL_DEVICE_MAX_CLOCK_FREQUENCY, llround(machine->clock_mhz)),
        UINT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
        SIZE(CL_DEVICE_MAX_WORK_GROUP_SIZE, device_group_items(device)),
        SIZE(CL_DEVICE_MAX_PARAMETER_SIZE, PARAMETER_BYTES_PROMISED),
        SIZE(CL_DEVICE_PRINTF_BUFFER_SIZE, PRINTED_BYTES),
        WIDTHS(CHAR, 1),
        WIDTHS(SHORT, 2),
        WIDTHS(INT, 4),
        WIDTHS(LONG, 8),
        WIDTHS(HALF, 2),
        WIDTHS(FLOAT, 4),
        WIDTHS(DOUBLE, 8),
        ULONG(CL_DEVICE_HALF_FP_CONFIG, REALS),
        ULONG(CL_DEVICE_SINGLE_FP_CONFIG, REALS | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        ULONG(CL_DEVICE_DOUBLE_FP_CONFIG, REALS),

        UINT(CL_DEVICE_ADDRESS_BITS, 64),
        UINT(CL_DEVICE_ENDIAN_LITTLE, true),
        UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, false),
        UINT(CL_DEVICE_ERROR_CORRECTION_SUPPORT, false),
        UINT(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 8 * BUFFER_ALIGNMENT_BYTES),
        UINT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, BUFFER_ALIGNMENT_BYTES),
        ULONG(CL_DEVICE_GLOBAL_MEM_SIZE, machine->ddr.bytes),
        ULONG(CL_DEVICE_MAX_MEM_ALLOC_SIZE, limits_buffer_bytes(machine)),
        UINT(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, machine->cache.bytes ? CL_READ_WRITE_CACHE : CL_NONE),
        ULONG(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, machine->cache.bytes),
        UINT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, machine->cache.line_bytes),
        UINT(CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL),
        ULONG(CL_DEVICE_LOCAL_MEM_SIZE, device_local_bytes(device)),
        ULONG(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, CONSTANT_BUFFER_BYTES),
        UINT(CL_DEVICE_MAX_CONSTANT_ARGS, CONSTANT_ARGUMENTS_PROMISED),

        UINT(CL_DEVICE_IMAGE_SUPPORT, false),
        UINT(CL_DEVICE_MAX_READ_IMAGE_ARGS, 0),
        UINT(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 0),
        UINT(CL_DEVICE_MAX_SAMPLERS, 0),
        SIZE(CL_DEVICE_IMAGE2D_MAX_WIDTH, 0),
        SIZE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, 0),
        SIZE(CL_DEVICE_IMAGE3D_MAX_WIDTH, 0),
        SIZE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, 0),
        SIZE(CL_DEVICE_IMAGE3D_MAX_DEPTH, 0),
        SIZE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 0),
        SIZE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 0),
    };
    for (const Figure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++)
        if (figure->name == name)
            return figure->bytes == sizeof(cl_uint) ? ANSWER(query, cl_uint, figure->value)
                                                    : ANSWER(query, cl_ulong, figure->value);
    return CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *bytes) {
    static const cl_device_partition_property partitions[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                              CL_DEVICE_PARTITION_BY_COUNTS};
    QUIET_API_CALL;
    Query query = {room, value, bytes};
    if (!handle_is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    size_t items = (size_t)device_group_items(device), sizes[] = {items, items, items};
    switch (name) {
    case CL_DEVICE_NAME:
        return answer_text(query, driver.machine->name);
    case CL_DEVICE_VENDOR:
        return answer_text(query, VENDOR);
    case CL_DEVICE_PROFILE:
        return answer_text(query, PROFILE);
    case CL_DEVICE_VERSION:
        return answer_text(query, OPENCL_VERSION);
    case CL_DRIVER_VERSION:
        return answer_text(query, TILESIM_VERSION);
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer_text(query, "OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS:
        return answer_text(query, DEVICE_EXTENSIONS);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return answer_text(query, "");
    case CL_DEVICE_PLATFORM:
        return ANSWER(query, cl_platform_id, driver.platform);
    case CL_DEVICE_PARENT_DEVICE:
        return ANSWER(query, cl_device_id, device->parent);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_bytes(query, sizes, sizeof sizes);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return answer_bytes(query, partitions, sizeof partitions);
    case CL_DEVICE_PARTITION_TYPE:
        return device->parent ? answer_array(query, device->partition)
                              : ANSWER(query, cl_device_partition_property, 0);
    default:
        return answer_figure(query, device, name);
    }
}
