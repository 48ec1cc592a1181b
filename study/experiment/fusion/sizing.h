// Chooses a fused group's loops, and the sizes of its strips and rounds.
#pragma once

#include "study/experiment/fusion/strip_table.h"

// The table with the least estimated time that needs no more than that of any scratchpad. If there
// is none, the error says which stage needs what.
StripTable *sizing_choose(const Chain *chain, int64_t free_bytes, double *cycles, GError **error);
