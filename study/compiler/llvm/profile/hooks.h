// Adds the calls to study/partition/probe/probe.c.
#pragma once

#include "study/compiler/llvm/profile/graph.h"

void hooks_insert(LLVMModuleRef module, const Graph *graph);
