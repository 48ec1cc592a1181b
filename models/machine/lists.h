// The machine keys that are lists: how each network routes, and where DDR is.
#pragma once

#include "models/machine/machine.h"

// Fills noc.routings and ddr.node_numbers from what was written. The grid must be complete.
bool machine_lists_read(Machine *machine, GError **error);
