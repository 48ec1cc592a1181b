// A machine as an OpenCL device.
#pragma once

#include "models/machine/machine.h"

enum { MOST_GROUP_ITEMS = 8192, CONSTANT_BUFFER_BYTES = 64 * 1024 };
#define MOST_ITEMS (INT64_C(1) << 32)

// As clang and clinfo name them, with spaces between.
#define COMPILER_EXTENSIONS                                                                        \
    "cles_khr_int64 cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store "                        \
    "cl_khr_global_int32_base_atomics "                                                            \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "                        \
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"

// With those that the prelude adds.
#define DEVICE_EXTENSIONS                                                                          \
    COMPILER_EXTENSIONS " cl_khr_extended_async_copies cl_khr_async_work_group_copy_fence"

static inline bool limits_has_opencl(const Machine *machine) {
    return machine->dma.threads > 0;
}

bool limits_expect_opencl(const Machine *machine, GError **error);

static inline int64_t limits_buffer_bytes(const Machine *machine) {
    return machine->ddr.bytes / 2;
}

// The largest work-group of at most that many items that divides the range, and of those the
// widest.
void limits_choose_local(const int64_t global[3], int64_t most, int64_t local[3]);

// What clinfo would list, under its labels; NULL if the machine cannot run OpenCL.
json_t *limits_describe(const Machine *machine);
