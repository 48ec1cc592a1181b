// The variables of C and C++ that need more than a place.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Has each thread use its own thread-local ones, and defines the types that C++ only names.
void c_variables_place(Kernel *kernel);
