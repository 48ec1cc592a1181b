#include "api/opencl/platform.h"

#include "api/opencl/api_call.h"
#include "api/opencl/device.h"
#include "api/opencl/launching.h"
#include "frontends/opencl/host/limits.h"

#include <unistd.h>

// These variables are those of Kalray's own runtime.
static void read_mode(cl_device_id device) {
    const char *mode = g_getenv("POCL_MPPA_EXTRA_EXEC_MODE");
    if (!mode || !*mode)
        return;
    device->is_linearized = g_ascii_strcasecmp(mode, "LW") == 0;
    if (!device->is_linearized && g_ascii_strcasecmp(mode, "SPMD") != 0)
        callbacks_explain(NULL, 0, "POCL_MPPA_EXTRA_EXEC_MODE is '%s', not LW or SPMD: using SPMD",
                          mode);
}

static int64_t read_linearized_items(void) {
    const char *text = g_getenv("POCL_MPPA_EXTRA_MAX_WORKGROUP_SIZE");
    gint64 items = MOST_GROUP_ITEMS;
    if (text && *text && !g_ascii_string_to_signed(text, 10, 1, MOST_GROUP_ITEMS, &items, NULL))
        callbacks_explain(NULL, 0,
                          "POCL_MPPA_EXTRA_MAX_WORKGROUP_SIZE is '%s', not a number from 1 to %d: "
                          "using the latter",
                          text, MOST_GROUP_ITEMS);
    return items;
}

static void read_firmware(cl_device_id device) {
    if (g_strcmp0(g_getenv("POCL_MPPA_FIRMWARE_NAME"), "ocl_fw_l1.elf") == 0)
        device->cache_bytes = 0;
}

static pid_t opener;

// A destructor runs after the program's own, which may still release queues. A signal handler may
// exit from within the driver, and then nothing is safe to touch.
__attribute__((destructor)) static void close_platform(void) {
    if (opener != getpid() || driver_is_locked_here())
        return;
    driver_lock();
    if (launching_unfinished())
        callbacks_explain(NULL, 0,
                          "the program has ended without waiting for %d of its kernels, which were "
                          "not run to their end",
                          launching_unfinished());
    tracing_end();
    driver_unlock();
}

void platform_open(void) {
    opener = getpid();
    driver.platform = handle_new(KIND_PLATFORM, sizeof *driver.platform, NULL);
    g_autoptr(GError) error = NULL;
    if (!(driver.machine = setup_read_machine(NULL, NULL, &error))) {
        callbacks_explain(NULL, 0, "%s", error->message);
        return;
    }
    driver.setup = setup_read();
    driver.ledger = ledger_open(&driver.setup);
    driver.runtime = runtime_new(driver.machine, (EngineOptions){0});
    runtime_serve_host(driver.runtime);
    driver.device = device_of_chip();
    driver.linearized_items = read_linearized_items();
    read_mode(driver.device);
    read_firmware(driver.device);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (platforms ? !room : !count)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = driver.platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                         size_t *bytes) {
    Query query = {room, value, bytes};
    if (platform && platform != driver.platform)
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answer_text(query, PROFILE);
    case CL_PLATFORM_VERSION:
        return answer_text(query, OPENCL_VERSION);
    case CL_PLATFORM_NAME:
        return answer_text(query, "tilesim");
    case CL_PLATFORM_VENDOR:
        return answer_text(query, VENDOR);
    case CL_PLATFORM_EXTENSIONS:
        return answer_text(query, "cl_khr_icd cl_tilesim_mppa");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_text(query, "TILESIM");
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count) {
    cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_ACCELERATOR;
    cl_device_type known = ours | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CUSTOM;
    if (platform && platform != driver.platform)
        return CL_INVALID_PLATFORM;
    if (!type || (type != CL_DEVICE_TYPE_ALL && type & ~known))
        return CL_INVALID_DEVICE_TYPE;
    if (devices ? !room : !count)
        return CL_INVALID_VALUE;
    bool is_found = driver.device && type & ours;
    if (count)
        *count = is_found;
    if (devices && is_found)
        *devices = driver.device;
    return is_found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

// The compiler is another process, so there is nothing to unload.
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    return platform == driver.platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void) {
    return CL_SUCCESS;
}
