// One kernel of an OpenCL C file, compiled and loaded.
#pragma once

#include "frontends/opencl/device/abi.h"
#include "models/plan/plan.h"

typedef struct {
    json_t *summary; // as in frontends/opencl/compiler/summary_format.h
    Step **steps;
    void *library;
} Program;

// Follows the plan's `entry`, `options`, `defines` and `link`, and refuses what does not compile.
// The program is never freed.
const Program *program_load(ts_plan *plan);
// The initial values of an entry of the summary's `objects`.
const void *program_data(const Program *program, size_t object);

int64_t summary_integer(const json_t *object, const char *key);
const char *summary_text(const json_t *object, const char *key);
int64_t summary_item(const json_t *row, size_t index);
