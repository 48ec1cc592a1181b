// The time of a basic block, as a compiler would lay it out for the PE: each instruction issues in
// the first cycle in which its operands are ready and its units are free.
#pragma once

#include "models/pe/timing.h"

typedef struct {
    Cycle first; // when it is entered, until the results that it keeps are ready
    Cycle again; // what each further iteration of a loop adds
} BlockTime;

// The body has its spills already.
BlockTime schedule_block(const PeSpec *pe, const Instruction *body, int length, BlockShape shape);
