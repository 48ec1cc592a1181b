// Images, samplers, sharing with OpenGL, and what came after OpenCL 1.2. The loader calls whatever
// the program does, so each of these needs a function that refuses.
#pragma once

#include "api/opencl/handle.h"

void absent_fill(cl_icd_dispatch *table);
