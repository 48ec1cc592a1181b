#include "models/parts/scratchpad.h"

#include <string.h>

void scratchpad_init(Scratchpad *pad, Engine *engine, const ScratchpadSpec *spec, int cluster) {
    *pad = (Scratchpad){
        .spec = spec,
        .space = {.capacity_bytes = spec->bytes,
                  .alignment_bytes = spec->banks ? spec->bank_bytes : WORD_BYTES},
        .engine = engine,
        .cluster = cluster,
    };
}

void scratchpad_clear(Scratchpad *pad) {
    space_clear(&pad->space);
    g_free(pad->banks);
}

Resource **scratchpad_banks(Scratchpad *pad) {
    if (!pad->banks) {
        pad->banks = g_new(Resource *, (size_t)pad->spec->banks);
        for (int bank = 0; bank < pad->spec->banks; bank++)
            pad->banks[bank] = resource_new(pad->engine, "bank", pad->cluster, bank,
                                            "cluster%d.bank%d", pad->cluster, bank);
    }
    return pad->banks;
}

void bank_demand_reset(BankDemand *demand, const ScratchpadSpec *spec) {
    demand->everywhere = 0;
    memset(demand->extra, 0, (size_t)spec->banks * sizeof demand->extra[0]);
}

void bank_demand_add(BankDemand *demand, const ScratchpadSpec *spec, int64_t address, int64_t bytes,
                     int64_t times) {
    int access_shift = __builtin_ctzll((uint64_t)spec->bank_bytes);
    int line_shift = __builtin_ctzll((uint64_t)spec->interleave_bytes) - access_shift;
    int64_t access = address >> access_shift;
    int64_t left = ((address + bytes - 1) >> access_shift) - access + 1;
    int64_t per_line = INT64_C(1) << line_shift, per_round = per_line * spec->banks;
    if (left >= per_round) {
        demand->everywhere += left / per_round * per_line * times;
        left %= per_round;
    }
    // A division is slow, and most machines have a power of two.
    int64_t line = access >> line_shift, last = spec->banks - 1;
    int64_t bank = spec->banks & last ? line % spec->banks : line & last;
    for (int64_t here = per_line - (access & (per_line - 1)); left > 0; here = per_line) {
        demand->extra[bank] += MIN(here, left) * times;
        left -= here;
        bank = bank == last ? 0 : bank + 1;
    }
}

Cycle scratchpad_serve(Scratchpad *pad, const BankDemand *demand) {
    Resource **banks = scratchpad_banks(pad);
    Cycle now = engine_now(pad->engine), served = now;
    for (int bank = 0; bank < pad->spec->banks; bank++) {
        int64_t accesses = demand->everywhere + demand->extra[bank];
        if (accesses) {
            Cycle end = resource_use(banks[bank], now, accesses, accesses * pad->spec->bank_bytes);
            served = MAX(served, end);
        }
    }
    return served;
}
