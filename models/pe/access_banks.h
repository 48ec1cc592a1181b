// A PE's loads and stores at the banks of its own cluster's scratchpad.
#pragma once

#include "models/pe/batch.h"

// Stalls for busy banks.
void access_banks(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes);
