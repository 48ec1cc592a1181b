// Turns an OpenCL kernel into code for the host that runs against the simulator.
// Arguments: SUMMARY.json ENTRY fused|unfused RELAXED RELAXED_IN_C [NATIVE.bc...]
// What is relaxed is nothing, divides or all.
#include "frontends/opencl/compiler/aliasing.h"
#include "frontends/opencl/compiler/conversions.h"
#include "frontends/opencl/compiler/kvx.h"
#include "frontends/opencl/compiler/relaxed.h"

static Relaxation relaxation_named(const char *name) {
    return g_str_equal(name, "all")       ? RELAXES_ALL
           : g_str_equal(name, "divides") ? RELAXES_DIVIDES
                                          : RELAXES_NOTHING;
}

bool opencl_pass(LLVMModuleRef module, char *const *arguments, GError **error) {
    if (g_strv_length((char **)arguments) < 5)
        return error_set(error, STATUS_BAD_INPUT,
                         "opencl takes SUMMARY.json ENTRY fused|unfused RELAXED RELAXED_IN_C");
    // Static, because it lasts until the helper ends.
    static Kernel kernel;
    kernel = (Kernel){
        .module = module,
        .builder = LLVMCreateBuilderInContext(pass_context()),
        .is_fused = g_str_equal(arguments[2], "fused"),
        .opencl_relaxation = relaxation_named(arguments[3]),
        .c_relaxation = relaxation_named(arguments[4]),
        .steps = g_ptr_array_new(),
        .summary = json_pack("{s[] s[] s[] s[] s[] si}", "arguments", "objects", "lines", "sites",
                             "blocks", "frame_bytes", 0),
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    LLVMValueRef entry = signature_read(&kernel, arguments[1], error);
    if (!entry || !link_all(&kernel, arguments + 5, error) || !flatten(&kernel, entry, error) ||
        !optimise(&kernel, error))
        return false;
    g_autoptr(GPtrArray) stand_ins = kvx_place_stand_ins(&kernel);
    relaxed_reveal(&kernel);
    if (!calls_check(&kernel, error))
        return false;
    instrument(&kernel);
    kvx_replace_stand_ins(stand_ins);
    conversions_define_directed(&kernel);
    aliasing_forget(&kernel);
    monitors_add(&kernel);
    if (!objects_number(&kernel, error))
        return false;
    needs_describe(&kernel);
    if (!halves_lower(&kernel, error) || !sync_points_split(&kernel, error) ||
        !link_runtime(&kernel, error))
        return false;
    return json_dump_file(kernel.summary, arguments[0], JSON_COMPACT) == 0 ||
           error_set(error, STATUS_HOST_FAULT, "cannot write %s", arguments[0]);
}
