// Reads ddr.device: `flat`, the name of a file in configs/machines/dram/, or a table of timings.
#pragma once

#include "models/machine/machine.h"

// Every key of a table, unset.
Settings *dram_settings_new(Mark mark);
// `flat`, and the built-in devices.
GStrv dram_names(void);

// Call it after each of the machine's layers. A table with no `base` changes the device so far.
bool dram_read_layer(Machine *machine, GError **error);
// Once the machine's keys are stored: checks the table, and settles the channels' peak and latency.
bool dram_complete(Machine *machine, GError **error);
