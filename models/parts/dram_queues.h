// The inside of a DRAM controller: its queues, and the runs that wait in them.
#pragma once

#include "models/parts/dram_request.h"
#include "sim/engine/resource.h"

typedef struct Entry {
    struct Entry *next;
    DramRun run;
    DramRequest *request; // NULL once a write has been posted
    int64_t bytes;        // of payload
    int64_t age;          // lower is older
} Entry;

typedef struct {
    Entry *first, *last;
} EntryList;

// The read queue or the write buffer. It is kept by bank, to find the oldest run that can move on.
typedef struct {
    EntryList by_bank[DRAM_MAX_BANKS];
    uint64_t banks; // a bit for each list that is not empty
    int bursts;
} FrontQueue;

typedef struct {
    EntryList entries;
    Entry *first_hit; // or NULL
    int bursts;
} BankQueue;

// A run, and when it could start.
typedef struct {
    Entry *entry;
    DramTick time;
} Choice;

struct DramController {
    Event event;
    bool is_scheduled;
    Resource *bus;
    int64_t burst_bytes;
    DramBanks banks;

    EntryList waiting;
    FrontQueue reads, writes;
    BankQueue queues[DRAM_MAX_BANKS];
    uint64_t busy_banks, full_banks;
    uint64_t unposted_banks; // those for which the write buffer may hold a write that is not posted
    int batch_bursts;        // of writes that are still to move before any read does
    int last_bank;           // to be served
    int64_t admitted;
    Choice choice; // its entry is NULL once a bank or its queue has changed

    DramTick now; // of its latest step, which is a little behind the engine's time
    DramTick next_admission, next_move, next_column; // none of these can come sooner
    DramTick quiet_from; // what its latest read leads to would have come by then
    DramTick held_ticks;
    Entry *spare;
    Arena arena;
};
