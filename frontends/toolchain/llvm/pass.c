#include "frontends/toolchain/llvm/pass.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Transforms/PassBuilder.h>

bool pass_optimise(LLVMModuleRef module, const char *pipeline, GError **error) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    return !failure || error_set(error, STATUS_HOST_FAULT, "%s", LLVMGetErrorMessage(failure));
}

LLVMModuleRef pass_read_module(const char *path, GError **error) {
    LLVMMemoryBufferRef bitcode;
    LLVMModuleRef module = NULL;
    char *cause = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &cause) ||
        LLVMParseBitcode2(bitcode, &module))
        error_set(error, STATUS_HOST_FAULT, "cannot read %s: %s", path,
                  cause ? cause : "no bitcode");
    return module;
}
