// Calls of Kalray's __builtin_kvx_* functions, each of which is an instruction of the PE.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Checks each call in the steps, and makes it plain instructions. If it would take several where
// the chip has one, it becomes an opaque call instead.
bool kvx_read(Kernel *kernel, GError **error);
// Puts the one instruction that is costed in place of each opaque call. Returns a list of them.
GPtrArray *kvx_place_stand_ins(Kernel *kernel);
// After `instrument`: replaces those with the instructions that give the right values.
void kvx_replace_stand_ins(const GPtrArray *stand_ins);
