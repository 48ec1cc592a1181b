// For `tilesim partition`: optimises a C program, writes its graph to the file that the argument
// names, and adds the calls that profile it.
#include "frontends/toolchain/llvm/pass.h"
#include "study/partition/compiler/graph.h"
#include "study/partition/compiler/hooks.h"

// No instcombine or globalopt: they would join loads of different objects, and split or drop
// objects. Nor SROA after unrolling, which would dissolve small arrays.
#define TIDY "early-cse<memssa>,instsimplify,simplifycfg,adce"
static const char pipeline[] =
    "function(lower-expect,sroa," TIDY "),cgscc(inline,function(sroa," TIDY ")),"
    "function(lower-constant-intrinsics,loop-mssa(licm,loop-rotate,licm)," TIDY ",loop(indvars),"
    "loop-unroll<partial;runtime;no-peeling>," TIDY ",loop-mssa(licm)," TIDY ")";

static bool expect_one_thread_from_main(LLVMModuleRef module, GError **error) {
    static const char *const refused[] = {"pthread_create", "thrd_create", "fork", "vfork"};
    size_t length;
    const char *source = LLVMGetSourceFileName(module, &length);
    LLVMValueRef main = LLVMGetNamedFunction(module, "main");
    if (!main || LLVMIsDeclaration(main))
        return error_set(error, STATUS_BAD_INPUT, "%s: the program has no main", source);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, refused[i]);
        if (function && LLVMIsDeclaration(function))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: the program calls %s, but only one thread can be profiled",
                             source, refused[i]);
    }
    return true;
}

bool profile_pass(LLVMModuleRef module, char *const *arguments, GError **error) {
    if (!expect_one_thread_from_main(module, error))
        return false;
    objects_prepare(module);
    if (!pass_optimise(module, pipeline, error))
        return false;
    Graph *graph = graph_of(module, error);
    if (!graph)
        return false;
    hooks_insert(module, graph);
    return json_dump_file(graph->json, arguments[0], JSON_COMPACT) == 0 ||
           error_set(error, STATUS_HOST_FAULT, "cannot write %s", arguments[0]);
}
