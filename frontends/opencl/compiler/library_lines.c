#include "frontends/opencl/compiler/library_lines.h"

#include "frontends/opencl/compiler/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

// The runtime is built with its folder under that name.
static bool is_library(const char *file) {
    return g_str_has_prefix(file, "<runtime>/") ||
           g_pattern_match_simple("*/include*/c++/*", file) ||
           g_str_has_prefix(file, "/usr/include/") || g_str_has_prefix(file, "usr/include/");
}

static bool is_in_library(LLVMMetadataRef location) {
    unsigned length;
    const char *name =
        LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
    g_autofree char *file = g_strndup(name, length);
    return file && is_library(file);
}

void library_lines_hide(const Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instructions->pdata[i]);
        while (location && is_in_library(location))
            location = LLVMDILocationGetInlinedAt(location);
        if (location)
            LLVMInstructionSetDebugLoc(instructions->pdata[i], location);
    }
}

bool library_lines_include(const Kernel *kernel, int64_t line) {
    const json_t *place = json_array_get(json_object_get(kernel->summary, "lines"), (size_t)line);
    return is_library(json_string_value(json_array_get(place, 0)));
}
