// Profiles and faults name the user's lines, and not those of a system header or of the runtime.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Gives what was inlined from there the line of the user's call, if it has one.
void library_lines_hide(const Kernel *kernel);
// Whether one of the summary's lines is still such a line.
bool library_lines_include(const Kernel *kernel, int64_t line);
