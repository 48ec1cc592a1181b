// A read or a write that a DRAM controller is asked for.
#pragma once

#include "models/parts/dram_banks.h"
#include "sim/engine/queue.h"

// Whoever asks owns it, and keeps it until it has been served.
typedef struct DramRequest {
    bool writes;
    // Called from a later event. A request ends when its data has left the bus. But a write that
    // a read overtakes is posted: it ends as if it had gone then, and stays in the write buffer.
    void (*served)(struct DramRequest *request, Cycle end);
    // The controller's.
    int64_t runs_left;
    DramTick end;
} DramRequest;
