// What each kind of instruction costs a PE. No other file gives an instruction a cost.
#pragma once

#include "models/machine/machine.h"

// Fills in the table from the PE's keys.
void pe_table_fill(PeSpec *pe);
