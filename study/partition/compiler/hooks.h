// Adds the calls to study/partition/probe/probe.c.
#pragma once

#include "study/partition/compiler/graph.h"

void hooks_insert(LLVMModuleRef module, const Graph *graph);
