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

static inline bool limits_has_opencl(const Machine *machine) {
    return machine->dma.threads > 0;
}

static inline int64_t limits_buffer_bytes(const Machine *machine) {
    return machine->ddr.bytes / 2;
}

// What clinfo would list, under its labels; NULL if the machine cannot run OpenCL.
json_t *limits_describe(const Machine *machine);
