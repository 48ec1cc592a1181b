#include "models/parts/dram_banks.h"

#include <math.h>

enum { READ, WRITE };

static DramTick ticks_of(int64_t clocks, double clock_cycles) {
    return llround((double)clocks * clock_cycles * DRAM_TICKS_PER_CYCLE);
}

// Rounded up, so that the peak is never passed.
static DramTick bus_ticks_of(int64_t clocks, double clock_cycles) {
    const double rounding_error = 1e-6;
    return (DramTick)ceil((double)clocks * clock_cycles * DRAM_TICKS_PER_CYCLE - rounding_error);
}

static DramTimings timings_in_ticks(const DramDevice *device) {
    const DramTimings *clocks = &device->timings;
#define IN_TICKS(name) .name = ticks_of(clocks->name, device->clock_cycles)
    DramTimings ticks = {
        IN_TICKS(CL),     IN_TICKS(CWL),    IN_TICKS(tRCD_read), IN_TICKS(tRCD_write),
        IN_TICKS(tRP),    IN_TICKS(tRAS),   IN_TICKS(tRTP),      IN_TICKS(tWR),
        IN_TICKS(tCCD_L), IN_TICKS(tRRD_S), IN_TICKS(tRRD_L),    IN_TICKS(tFAW),
        IN_TICKS(t32AW),  IN_TICKS(tWTR_S), IN_TICKS(tWTR_L),    IN_TICKS(tRTRS),
        IN_TICKS(tRFC),   IN_TICKS(tREFI),
    };
#undef IN_TICKS
    ticks.tBURST = bus_ticks_of(clocks->tBURST, device->bus_clock_cycles);
    ticks.tCCD_S = bus_ticks_of(clocks->tCCD_S, device->bus_clock_cycles);
    // Bursts that are smaller than the table's follow one another sooner, in a group too.
    if (device->bus_clock_cycles < device->clock_cycles)
        ticks.tCCD_L = ticks_of(clocks->tCCD_L, device->bus_clock_cycles);
    ticks.tCCD_L = MAX(ticks.tCCD_L, dram_slot(&ticks));
    // Where the device is so fast beside the PEs, rounding could leave no time between refreshes.
    enum { LEAST_REFRESH_TICKS = 16 };
    if (ticks.tREFI < LEAST_REFRESH_TICKS)
        ticks.tREFI = 0;
    return ticks;
}

static void lay_out_address(DramBanks *banks, const DdrSpec *spec) {
    const DramDevice *device = &spec->dram;
    const int64_t counts[DRAM_FIELDS] = {
        [DRAM_COLUMN] = MAX(device->row_bytes / spec->burst_bytes, 1),
        [DRAM_GROUP] = device->bank_groups,
        [DRAM_BANK] = device->banks_per_group,
        [DRAM_RANK] = device->ranks,
    };
    for (int place = 0; place < DRAM_FIELDS; place++) {
        DramField field = device->fields[place];
        banks->shifts[field] = banks->row_shift;
        banks->bits[field] = g_bit_nth_msf((gulong)counts[field], -1);
        banks->row_shift += banks->bits[field];
    }
}

static DramTick refresh_interval(const DramBanks *banks) {
    return banks->timings.tREFI / banks->rank_count;
}

void dram_banks_init(DramBanks *banks, const DdrSpec *spec) {
    const DramDevice *device = &spec->dram;
    int groups = (int)device->bank_groups, rank_banks = groups * (int)device->banks_per_group;
    *banks = (DramBanks){
        .timings = timings_in_ticks(device),
        .clock = ticks_of(1, fmin(device->clock_cycles, device->bus_clock_cycles)),
        .rank_count = (int)device->ranks,
        .bank_count = (int)device->ranks * rank_banks,
        .realign_due = INT64_MAX,
    };
    banks->slot = dram_slot(&banks->timings);
    banks->refresh_due = refresh_interval(banks) ? refresh_interval(banks) : INT64_MAX;
    lay_out_address(banks, spec);
    banks->ranks = g_new0(DramRank, (size_t)banks->rank_count);
    banks->groups = g_new0(DramGroup, (size_t)(banks->rank_count * groups));
    banks->banks = g_new(DramBank, (size_t)banks->bank_count);
    for (int rank = 0; rank < banks->rank_count; rank++)
        for (int i = 0; i < DRAM_WINDOW_ACTIVATES; i++)
            banks->ranks[rank].activates[i] = INT64_MIN;
    for (int bank = 0; bank < banks->bank_count; bank++) {
        int rank = bank / rank_banks;
        banks->banks[bank] = (DramBank){DRAM_NO_ROW, .rank = &banks->ranks[rank],
                                        .group = &banks->groups[rank * groups + bank % groups]};
    }
}

void dram_banks_clear(DramBanks *banks) {
    g_free(banks->ranks);
    g_free(banks->groups);
    g_free(banks->banks);
}

int64_t dram_least_run_bytes(const DdrSpec *spec, double stride_bytes) {
    DramBanks layout = {0};
    lay_out_address(&layout, spec);
    DramTimings timings = timings_in_ticks(&spec->dram);
    double slot = (double)dram_slot(&timings);
    // Successive bursts go round so many banks, and a run must reach enough bank groups.
    double stripe = exp2(layout.shifts[DRAM_COLUMN]);
    double for_groups = fmin(stripe, round((double)timings.tCCD_L / slot));
    // Each row that is opened must give enough bursts, to all the runs that share it, to last until
    // another may be opened.
    double activate = (double)MAX(timings.tRRD_S, MAX(timings.tFAW / 4, timings.t32AW / 32));
    double row_span = stripe * (double)(spec->dram.row_bytes * spec->channels);
    double for_rows = stripe * round(activate / slot) * fmin(stride_bytes / row_span, 1);
    return (int64_t)fmax(for_groups, for_rows) * spec->burst_bytes;
}

static void delay(DramTick *ready, DramTick least) {
    *ready = MAX(*ready, least);
}

// 1 is the latest.
static DramTick past_activate(const DramRank *rank, unsigned back) {
    return rank->activates[(rank->next_activate - back) % DRAM_WINDOW_ACTIVATES];
}

static void activate(DramBanks *banks, const DramRun *run) {
    const DramTimings *timings = &banks->timings;
    DramBank *bank = &banks->banks[run->bank];
    DramRank *rank = bank->rank;
    DramTick time = dram_activate_time(banks, run);
    banks->counts.activates++;
    banks->counts.row_misses += bank->open_row != DRAM_NO_ROW;
    bank->open_row = run->row;
    bank->row_bursts = 0;
    bank->column_ready[READ] = time + timings->tRCD_read;
    bank->column_ready[WRITE] = time + timings->tRCD_write;
    bank->precharge_ready = time + timings->tRAS;
    bank->group->activate_ready = time + timings->tRRD_L;
    rank->activates[rank->next_activate++ % DRAM_WINDOW_ACTIVATES] = time;
    rank->activate_ready = time + timings->tRRD_S;
    delay(&rank->activate_ready, past_activate(rank, 4) + timings->tFAW);
    delay(&rank->activate_ready, past_activate(rank, 32) + timings->t32AW);
}

// In these two, `last` is the run's last command, and `bus_free` the end of its slots on the bus.
static void follow_read(DramBanks *banks, DramBank *bank, DramTick last, DramTick bus_free) {
    const DramTimings *timings = &banks->timings;
    DramTick gap = timings->tBURST + timings->tRTRS;
    DramTick other_rank = bus_free + MAX(gap - banks->slot, 0);
    for (DramRank *rank = banks->ranks; rank < banks->ranks + banks->rank_count; rank++) {
        delay(&rank->column_ready[READ], rank == bank->rank ? bus_free : other_rank);
        delay(&rank->column_ready[WRITE], MAX(bus_free, last + gap + timings->CL - timings->CWL));
    }
    delay(&bank->precharge_ready, last + timings->tRTP);
}

static void follow_write(DramBanks *banks, DramBank *bank, DramTick last, DramTick bus_free) {
    const DramTimings *timings = &banks->timings;
    DramTick written = last + timings->CWL + timings->tBURST;
    for (DramRank *rank = banks->ranks; rank < banks->ranks + banks->rank_count; rank++) {
        DramTick gap = rank == bank->rank ? timings->tWTR_S : timings->tRTRS - timings->CL;
        delay(&rank->column_ready[READ], MAX(bus_free, written + gap));
        delay(&rank->column_ready[WRITE], bus_free);
    }
    delay(&bank->group->column_ready[READ], written + timings->tWTR_L);
    delay(&bank->precharge_ready, written + timings->tWR);
}

// A run's bursts are tCCD_L apart, and other groups' bursts may go between them. So it holds its
// group for that long, but the bus only for its own slots.
DramTick dram_banks_issue(DramBanks *banks, const DramRun *run, DramTick time) {
    const DramTimings *timings = &banks->timings;
    DramBank *bank = &banks->banks[run->bank];
    bool is_hit = bank->open_row == run->row;
    if (!is_hit) {
        DramTick unhindered = MAX(run->ready, bank->rank->refreshed);
        delay(&unhindered, bank->rank->column_ready[run->writes]);
        delay(&unhindered, bank->group->column_ready[run->writes]);
        banks->counts.row_wait_ticks += time - unhindered;
        activate(banks, run);
    }
    banks->counts.row_hits += run->bursts - !is_hit;
    bank->row_bursts += run->bursts;

    DramTick last = time + (run->bursts - 1) * timings->tCCD_L;
    DramTick bus_free = time + run->bursts * banks->slot;
    bank->group->column_ready[run->writes] = last + timings->tCCD_L;
    if (run->writes)
        follow_write(banks, bank, last, bus_free);
    else
        follow_read(banks, bank, last, bus_free);
    return last + (run->writes ? timings->CWL : timings->CL) + timings->tBURST;
}

static void refresh_rank(DramBanks *banks, int number, DramTick due) {
    int count = banks->bank_count / banks->rank_count;
    DramBank *first = &banks->banks[(size_t)number * (size_t)count];
    DramTick start = due;
    for (const DramBank *bank = first; bank < first + count; bank++)
        delay(&start, bank->open_row == DRAM_NO_ROW
                          ? bank->activate_ready
                          : MAX(due, bank->precharge_ready) + banks->timings.tRP);
    first->rank->refreshed = start + banks->timings.tRFC;
    for (DramBank *bank = first; bank < first + count; bank++) {
        bank->open_row = DRAM_NO_ROW;
        bank->activate_ready = first->rank->refreshed;
    }
}

static void refresh_in_turn(DramBanks *banks, DramTick time) {
    DramTick interval = refresh_interval(banks), round = interval * banks->rank_count;
    // Of the rounds that fell in a long rest, only the last leaves a trace.
    int64_t rounds = (time - banks->refresh_due) / round;
    banks->refresh_due += MAX(rounds - 1, 0) * round;
    for (; banks->refresh_due <= time; banks->refresh_due += interval) {
        refresh_rank(banks, banks->next_refreshed_rank, banks->refresh_due);
        banks->next_refreshed_rank = (banks->next_refreshed_rank + 1) % banks->rank_count;
    }
}

void dram_banks_refresh(DramBanks *banks, DramTick time) {
    if (banks->realign_due <= time) {
        refresh_in_turn(banks, banks->realign_due - 1);
        for (int rank = 0; rank < banks->rank_count; rank++)
            refresh_rank(banks, rank, banks->realign_due);
        banks->next_refreshed_rank = 0;
        banks->refresh_due = banks->realign_due + refresh_interval(banks);
        banks->realign_due = INT64_MAX;
    }
    refresh_in_turn(banks, time);
}

void dram_banks_realign(DramBanks *banks, DramTick time) {
    if (refresh_interval(banks))
        banks->realign_due = time;
}
