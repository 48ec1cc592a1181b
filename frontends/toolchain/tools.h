// The programs that turn users' source code into something that can be run.
#pragma once

#include "sim/error.h"

typedef enum {
    TOOL_CC,    // the system's C compiler
    TOOL_CLANG, // the clang that matches the helper's LLVM
    TOOL_LLVM,  // the helper: PASS INPUT.bc OUTPUT.bc [ARGUMENT...]
} Tool;

// Runs the tool in `folder`, with arguments that end with NULL. A missing tool is the host's fault,
// and the error names its package. One that fails is bad input, and the error is what it printed.
// What one that succeeds has printed is added to `warnings`.
bool tool_run(Tool tool, const char *folder, const char *const *arguments, GString *warnings,
              GError **error);

// Text that changes whenever this program, the helper or the system's compiler does.
char *tools_identity(void);
