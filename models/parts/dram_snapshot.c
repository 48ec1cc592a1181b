#include "models/parts/dram_snapshot.h"

#include "models/parts/dram_queues.h"

typedef struct {
    Snapshot *snapshot;
    DramTick now;
    DramTick floor; // no command that is still to come can be dated before this
} Clock;

// Of a time that only holds commands back.
static DramTick since_floor(const Clock *clock, DramTick time) {
    return MAX(time, clock->floor) - clock->now;
}

static DramTick due_in(const Clock *clock, DramTick time) {
    return time == INT64_MAX ? time : time - clock->now;
}

static void add_list(Clock *clock, const EntryList *list) {
    for (const Entry *entry = list->first; entry; entry = entry->next) {
        const DramRun *run = &entry->run;
        const DramRequest *request = entry->request;
        SNAPSHOT_ADD(clock->snapshot, run->row, run->ready - clock->now, run->bank, run->bursts,
                     run->writes, entry->bytes, request ? request->runs_left : 0,
                     request && request->end ? request->end - clock->now : 0);
        clock->floor = MIN(clock->floor, run->ready);
    }
    SNAPSHOT_ADD(clock->snapshot, -1);
}

static void add_front_queue(Clock *clock, const DramController *controller,
                            const FrontQueue *front) {
    for (int bank = 0; bank < controller->banks.bank_count; bank++) {
        add_list(clock, &front->by_bank[bank]);
        for (const Entry *entry = front->by_bank[bank].first; entry; entry = entry->next)
            SNAPSHOT_ADD(clock->snapshot, controller->admitted - entry->age);
    }
}

static void add_queues(Clock *clock, const DramController *controller) {
    add_list(clock, &controller->waiting);
    add_front_queue(clock, controller, &controller->reads);
    add_front_queue(clock, controller, &controller->writes);
    for (int bank = 0; bank < controller->banks.bank_count; bank++)
        add_list(clock, &controller->queues[bank].entries);
    SNAPSHOT_ADD(clock->snapshot, MAX(controller->batch_bursts, 0), controller->last_bank);
}

static void add_limits(const Clock *clock, const DramTick column_ready[2],
                       DramTick activate_ready) {
    SNAPSHOT_ADD(clock->snapshot, since_floor(clock, column_ready[0]),
                 since_floor(clock, column_ready[1]), since_floor(clock, activate_ready));
}

static void add_rank(const Clock *clock, const DramTimings *timings, const DramRank *rank) {
    DramTick window = MAX(timings->tFAW, timings->t32AW);
    add_limits(clock, rank->column_ready, rank->activate_ready);
    SNAPSHOT_ADD(clock->snapshot, since_floor(clock, rank->refreshed));
    for (unsigned i = 0; i < DRAM_WINDOW_ACTIVATES; i++) {
        DramTick activate = rank->activates[(rank->next_activate + i) % DRAM_WINDOW_ACTIVATES];
        SNAPSHOT_ADD(clock->snapshot, since_floor(clock, activate + window));
    }
}

static void add_banks(const Clock *clock, const DramBanks *banks) {
    SNAPSHOT_ADD(clock->snapshot, due_in(clock, banks->refresh_due),
                 due_in(clock, banks->realign_due), banks->next_refreshed_rank);
    for (int rank = 0; rank < banks->rank_count; rank++)
        add_rank(clock, &banks->timings, &banks->ranks[rank]);
    for (const DramBank *bank = banks->banks; bank < banks->banks + banks->bank_count; bank++) {
        SNAPSHOT_ADD(clock->snapshot, bank->open_row, since_floor(clock, bank->activate_ready));
        add_limits(clock, bank->group->column_ready, bank->group->activate_ready);
        // An activate sets the rest anew.
        if (bank->open_row == DRAM_NO_ROW)
            continue;
        add_limits(clock, bank->column_ready, bank->precharge_ready);
        SNAPSHOT_ADD(clock->snapshot, bank->row_bursts);
    }
}

void dram_controller_snapshot(DramController *controller, Snapshot *snapshot) {
    DramBanks *banks = &controller->banks;
    DramTick now = snapshot->now * DRAM_TICKS_PER_CYCLE;
    Clock clock = {snapshot, now, MIN(now, MIN(banks->refresh_due, banks->realign_due))};
    // While it has work, it is a little behind the engine.
    if (controller->is_scheduled)
        clock.floor = MIN(clock.floor, controller->now);
    add_queues(&clock, controller);
    add_banks(&clock, banks);
    SNAPSHOT_ADD(
        snapshot, controller->is_scheduled, since_floor(&clock, controller->now),
        since_floor(&clock, controller->next_admission), since_floor(&clock, controller->next_move),
        since_floor(&clock, controller->next_column), since_floor(&clock, controller->quiet_from));
    SNAPSHOT_COUNT(snapshot, &controller->held_ticks, &banks->counts.activates,
                   &banks->counts.row_hits, &banks->counts.row_misses,
                   &banks->counts.row_wait_ticks);
}
