// What the passes know of the functions and variables of linked C and C++.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// The section of a variable says what its storage is.
#define SECTION_OF_THREAD "tilesim_thread"
#define SECTION_OF_BLOCKS "tilesim_blocks"

// Linking makes functions anew, so those of C and C++ are known by an attribute.
void c_files_mark(LLVMValueRef function);
bool c_files_have(LLVMValueRef function);
// Whether it is only declared, and a file of C++ has a function of its name that is not extern "C".
bool c_files_lacks_linkage(LLVMValueRef function);
// Call it on each function of C++, before those that nothing calls are removed.
void c_files_note_linkage(const Kernel *kernel, LLVMValueRef function);
// A name as C++ writes it.
char *c_files_source_name(LLVMValueRef value);

// Adds a function with no result, and leaves the builder in it.
LLVMValueRef c_files_add_procedure(const Kernel *kernel, const char *name, LLVMTypeRef *parameters,
                                   unsigned count);
