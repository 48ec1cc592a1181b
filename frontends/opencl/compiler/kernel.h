// An OpenCL kernel on its way to host code. The steps are declared in the order in which they run.
#pragma once

#include "frontends/opencl/compiler/summary_format.h"
#include "frontends/opencl/device/abi.h"
#include "frontends/toolchain/llvm/pass.h"

#include <jansson.h>
#include <llvm-c/Target.h>

#define HOOK_PREFIX "tilesim_hook_"

// Which divides, roots and library functions the options let a PE approximate.
typedef enum { RELAXES_NOTHING, RELAXES_DIVIDES, RELAXES_ALL } Relaxation;

typedef struct {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    bool is_fused, has_c;
    Relaxation opencl_relaxation, c_relaxation;
    GPtrArray *steps; // the functions that the device calls
    NativeNeeds native;
    json_t *summary;       // as in summary_format.h
    GHashTable *lines;     // from "file:line" to its index, plus 1
    GHashTable *variables; // the names of those that the user's C files define
} Kernel;

// Finds the kernel of that name, or the only one if the name is empty, and describes it.
LLVMValueRef signature_read(Kernel *kernel, const char *name, GError **error);
// Adds the C files and the built-ins, of which it makes the conversions itself.
bool link_all(Kernel *kernel, char *const *paths, GError **error);
// Leaves the steps: the kernel, and each function that is not inlined.
bool flatten(Kernel *kernel, LLVMValueRef entry, GError **error);
// Improves them as a compiler for the PE would.
bool optimise(Kernel *kernel, GError **error);
// Refuses calls that cannot be simulated.
bool calls_check(Kernel *kernel, GError **error);
// Has each block tally its cost, and each access and built-in call the device.
void instrument(Kernel *kernel);
// Has each access report to PAPI's counters, if the kernel reads any.
void monitors_add(Kernel *kernel);
bool objects_number(Kernel *kernel, GError **error);
// Adds to the summary what the kernel needs beyond OpenCL.
void needs_describe(Kernel *kernel);
// Leaves no half for the host's compiler.
bool halves_lower(Kernel *kernel, GError **error);
// Makes the steps return at each sync point, and go on from there when they are called again.
bool sync_points_split(Kernel *kernel, GError **error);
bool link_runtime(Kernel *kernel, GError **error);
