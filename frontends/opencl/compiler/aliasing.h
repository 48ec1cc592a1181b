// What the optimiser may assume of which accesses touch the same memory.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Once all is inlined. Address spaces never overlap, and inlining has marked the accesses through
// `restrict` pointers. But a barrier, a copy or an atomic may stand for a write through any
// pointer.
void aliasing_declare(Kernel *kernel);
// After `instrument`, when those marks no longer hold of the host's addresses.
void aliasing_forget(Kernel *kernel);
