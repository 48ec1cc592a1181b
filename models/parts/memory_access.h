// One read or write of a scratchpad or of a DDR channel, once it has reached that memory's node.
#pragma once

#include "models/parts/chip.h"
#include "models/parts/region.h"

// Whoever asks owns it, and keeps it and its region until it has been served.
typedef struct MemoryAccess {
    RegionCursor cursor; // at its first byte
    int64_t bytes;
    bool writes;
    Resource *ddr_channel; // NULL for a scratchpad
    int node;
    // Called once the memory knows when it will have read or written the last byte. That may be at
    // once, and `end` is never in the past.
    void (*served)(struct MemoryAccess *access, Cycle end);
    DramRequest in_dram; // the memory's own
} MemoryAccess;

// With its place filled in. One that gathers several runs goes whole to the memory of the first.
MemoryAccess memory_access_at(const Chip *chip, RegionCursor cursor);
// From an event or a task's turn.
void memory_access_submit(Chip *chip, MemoryAccess *access);
// What the access takes beyond the time for which it occupies its memory.
Cycle memory_access_latency(const Machine *machine, const MemoryAccess *access);
