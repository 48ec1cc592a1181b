// One kernel of an OpenCL C file, compiled and loaded.
#pragma once

#include "frontends/opencl/host/bitcode.h"
#include "frontends/opencl/host/summary.h"

typedef struct {
    Summary summary;
    Step **steps;
    void *library;
} OpenclProgram;

// Makes host code of a kernel, unless the cache on disk has it. The bitcode has one module of
// OpenCL C. With an empty `entry`, that must have one kernel.
OpenclProgram *opencl_program_load(const Bitcode *bitcode, const char *entry, bool is_fused,
                                   GError **error);
// Links the bitcode, and loads each of its kernels. Returns an array that owns them.
GPtrArray *opencl_programs_load(Bitcode *bitcode, bool is_fused, GError **error);
void opencl_program_free(OpenclProgram *program);
// The initial values of one of the summary's objects.
const void *opencl_program_data(const OpenclProgram *program, size_t object);
