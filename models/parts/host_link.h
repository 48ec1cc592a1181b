// The chip's interface to its host, which moves buffers while kernels run.
//
//     host --- writes ---> memory        memory --- copies ---> memory
//     host <--- reads ---- memory
//
// Each of the three routes takes one transfer at a time: it waits for the link's latency, and then
// moves the bytes in pieces, several at once. The pieces queue at DDR and at the banks with the
// PEs' own accesses, but do not cross the NoC. Only time is simulated here, and no values.
#pragma once

#include "models/parts/chip.h"
#include "models/parts/region.h"

typedef enum { HOST_WRITES, HOST_READS, HOST_COPIES, HOST_ROUTES } HostRoute;

typedef struct HostTransfer {
    HostRoute route;
    // A side that is not on the chip has no buffer: the host's memory, or the pattern of a fill.
    // Both have the same runs.
    Region from, to;
    void (*ended)(struct HostTransfer *transfer); // from an event
    Cycle start, end;                             // CYCLE_NEVER until they come
    struct HostTransfer *next;
} HostTransfer;

// From an event, or while the engine is paused. The caller keeps the transfer until it has ended.
void host_link_submit(Chip *chip, HostTransfer *transfer);
