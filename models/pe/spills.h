// What the registers cannot hold.
#pragma once

#include "models/pe/timing.h"

// Sets each instruction's `spills` and `reloads`. When the registers are full, the value that is
// next needed furthest ahead goes to memory, as a good compiler would have it. A move with no
// operand stands for a constant or a value from outside, which memory holds already.
void spills_add(const PeSpec *pe, Instruction *body, int length);
