// Turns an OpenCL kernel into code for the host that runs against the simulator.
// Arguments: SUMMARY.json ENTRY fused|unfused [NATIVE.bc...]
#include "frontends/opencl/compiler/kernel.h"

bool opencl_pass(LLVMModuleRef module, char *const *arguments, GError **error) {
    if (g_strv_length((char **)arguments) < 3)
        return error_set(error, STATUS_BAD_INPUT, "opencl takes SUMMARY.json ENTRY fused|unfused");
    // Static, because it lasts until the helper ends.
    static Kernel kernel;
    kernel = (Kernel){
        .module = module,
        .builder = LLVMCreateBuilderInContext(pass_context()),
        .is_fused = g_str_equal(arguments[2], "fused"),
        .steps = g_ptr_array_new(),
        .bodies = g_ptr_array_new(),
        .summary = json_pack("{s[] s[] s[] s[] s[] si}", "arguments", "objects", "lines", "sites",
                             "blocks", "frame_bytes", 0),
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    LLVMValueRef entry = signature_read(&kernel, arguments[1], error);
    if (!entry || !link_all(&kernel, arguments + 3, error) || !flatten(&kernel, entry, error) ||
        !calls_check(&kernel, error))
        return false;
    instrument(&kernel);
    if (!objects_number(&kernel, error) || !sync_points_split(&kernel, error) ||
        !link_runtime(&kernel, error))
        return false;
    return json_dump_file(kernel.summary, arguments[0], JSON_COMPACT) == 0 ||
           error_set(error, STATUS_HOST_FAULT, "cannot write %s", arguments[0]);
}
