// A DRAM device as a table of timings. Each field is explained in the table in dram_read.c.
#pragma once

#include "sim/config/settings.h"

enum {
    DRAM_MAX_BANKS = 64,  // of a channel
    DRAM_SLOT_BYTES = 64, // what tBURST and tCCD are the times of
};

// The parts of an address below its row.
typedef enum { DRAM_COLUMN, DRAM_GROUP, DRAM_BANK, DRAM_RANK, DRAM_FIELDS } DramField;

// In the data sheet's names. A device has them in its clocks, and a channel in ticks.
typedef struct {
    int64_t tBURST, CL, CWL, tRCD_read, tRCD_write, tRP, tRAS, tRTP, tWR;
    int64_t tCCD_S, tCCD_L, tRRD_S, tRRD_L, tFAW, t32AW, tWTR_S, tWTR_L, tRTRS, tRFC, tREFI;
} DramTimings;

typedef struct {
    double clock_ns;
    int64_t ranks, bank_groups, banks_per_group, row_bytes;
    const char *address_order;
    DramTimings timings;
    Settings *settings; // NULL for the flat model

    // These follow from the keys, with the machine's clock and ddr.bytes_per_cycle.
    DramField fields[DRAM_FIELDS]; // from the lowest bits up
    double clock_cycles;           // PE cycles in one of its clocks
    double bus_clock_cycles;       // the same for tBURST and tCCD_S, and for ddr.burst_bytes
} DramDevice;

// The clocks from one burst to the next, at the peak rate.
static inline int64_t dram_slot(const DramTimings *timings) {
    return MAX(timings->tBURST, timings->tCCD_S);
}
