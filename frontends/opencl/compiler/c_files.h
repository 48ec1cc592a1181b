// What linked C and C++ have that OpenCL C has not, turned into what the device can run.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The section of a variable says what its storage is.
#define SECTION_OF_THREAD "tilesim_thread"
#define SECTION_OF_BLOCKS "tilesim_blocks"

// Linking makes functions anew, so those of C and C++ are known by an attribute.
void c_files_mark(LLVMValueRef function);
bool c_files_have(LLVMValueRef function);
// A name as C++ writes it.
char *c_files_source_name(LLVMValueRef value);

// Before library/runtime/ is linked: has atomics, parallel regions and fprintf call it.
void c_files_call_runtime(Kernel *kernel);
// After that: gives each thread its own variables, and defines the types that C++ only names.
void c_files_place_variables(Kernel *kernel);
// A function that runs the static constructors, or NULL if the kernel needs none.
LLVMValueRef c_files_gather_constructors(Kernel *kernel, LLVMValueRef entry);
