// The banks of one DRAM channel: where an address lies, and the least times between commands.
// Reads and writes are issued in time order. The precharge and activate that one needs are dated
// back, as early as the rules and its arrival allow, so nothing steps through the clocks.
#pragma once

#include "models/machine/machine.h"

typedef int64_t DramTick;

enum {
    DRAM_TICKS_PER_CYCLE = 1 << 12, // CYCLE_LIMIT cycles fit
    DRAM_NO_ROW = -1,
    DRAM_WINDOW_ACTIVATES = 32,
};

// Consecutive bursts of one row, which are read or written in one step.
typedef struct {
    int64_t row;
    DramTick ready; // when its commands may begin
    int bank, bursts;
    bool writes;
} DramRun;

// In these three, an array of two is for reads and for writes.
typedef struct {
    DramTick column_ready[2], activate_ready;
    DramTick refreshed;                        // when its last refresh ended
    DramTick activates[DRAM_WINDOW_ACTIVATES]; // the latest, in a ring
    unsigned next_activate;
} DramRank;

typedef struct {
    DramTick column_ready[2], activate_ready;
} DramGroup;

typedef struct {
    int64_t open_row;
    int64_t row_bursts; // since it was opened
    DramTick column_ready[2], precharge_ready, activate_ready;
    DramGroup *group;
    DramRank *rank;
} DramBank;

typedef struct {
    int64_t activates;
    int64_t row_hits;   // bursts whose row was open
    int64_t row_misses; // activates that had to close another row first
    // The bus stood idle while rows were opened for requests that were there.
    DramTick row_wait_ticks;
} DramCounts;

typedef struct {
    DramTimings timings; // in ticks
    DramTick clock, slot;
    int shifts[DRAM_FIELDS], bits[DRAM_FIELDS], row_shift; // in a burst's number
    int rank_count, bank_count;
    DramRank *ranks;
    DramGroup *groups;
    DramBank *banks;
    DramTick refresh_due, realign_due; // INT64_MAX if there is none
    int next_refreshed_rank;
    DramCounts counts;
} DramBanks;

void dram_banks_init(DramBanks *banks, const DdrSpec *spec);
void dram_banks_clear(DramBanks *banks);

// The shortest runs that keep the bus busy, where they start that far apart in DDR's addresses.
// It is advice for planning, and no part of the timing.
int64_t dram_least_run_bytes(const DdrSpec *spec, double stride_bytes);

// Bursts are numbered through the channel.
static inline int dram_bank_of(const DramBanks *banks, int64_t burst) {
    int64_t bank = 0;
    for (DramField field = DRAM_RANK; field > DRAM_COLUMN; field--)
        bank = bank << banks->bits[field] |
               (burst >> banks->shifts[field] & ((1 << banks->bits[field]) - 1));
    return (int)bank;
}

static inline int64_t dram_row_of(const DramBanks *banks, int64_t burst) {
    return burst >> banks->row_shift;
}

// When the run's row could be opened in place of the present one, if any.
static inline DramTick dram_activate_time(const DramBanks *banks, const DramRun *run) {
    const DramBank *bank = &banks->banks[run->bank];
    DramTick closed = bank->open_row == DRAM_NO_ROW
                          ? MAX(run->ready, bank->activate_ready)
                          : MAX(run->ready, bank->precharge_ready) + banks->timings.tRP;
    return MAX(closed, MAX(bank->group->activate_ready, bank->rank->activate_ready));
}

// When the run's first read or write could issue.
static inline DramTick dram_column_time(const DramBanks *banks, const DramRun *run) {
    const DramBank *bank = &banks->banks[run->bank];
    DramTick open = bank->open_row == run->row
                        ? MAX(run->ready, bank->column_ready[run->writes])
                        : dram_activate_time(banks, run) +
                              (run->writes ? banks->timings.tRCD_write : banks->timings.tRCD_read);
    return MAX(open,
               MAX(bank->group->column_ready[run->writes], bank->rank->column_ready[run->writes]));
}

// Issues the run at its dram_column_time. Returns when its last data has left the bus.
DramTick dram_banks_issue(DramBanks *banks, const DramRun *run, DramTick time);

static inline bool dram_refresh_is_due(const DramBanks *banks, DramTick time) {
    return time >= MIN(banks->refresh_due, banks->realign_due);
}

// Does the refreshes that are due by then.
void dram_banks_refresh(DramBanks *banks, DramTick time);
// Brings every rank's next refresh forward to that time, from which the intervals then count.
void dram_banks_realign(DramBanks *banks, DramTick time);
