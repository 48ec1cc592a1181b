// One kernel of an OpenCL C file, compiled and loaded.
#pragma once

#include "frontends/opencl/host/sources.h"
#include "frontends/opencl/host/summary.h"

typedef struct {
    Summary summary;
    Step **steps;
    void *library;
} OpenclProgram;

// Compiles the sources, unless the cache on disk has them.
OpenclProgram *opencl_program_load(const Sources *sources, GError **error);
void opencl_program_free(OpenclProgram *program);
// The initial values of one of the summary's objects.
const void *opencl_program_data(const OpenclProgram *program, size_t object);
