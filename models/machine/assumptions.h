// Reads `assumed`: the plausible range of each number that no source states.
//
//     assumed:
//       dma.setup_cycles: [20, 400]
//       ddr.bytes_per_cycle: [66%, 100%, a controller may lose a third of the peak]
//
// A range holds until a later layer sets its key, since that number is then the user's own.
#pragma once

#include "models/machine/machine.h"
#include "sim/text.h"

typedef enum { END_LOW, END_HIGH, ENDS } End;

typedef struct {
    const Setting *setting;
    double ends[ENDS];  // in the key's own unit, at the machine's clock
    Text texts[ENDS];   // the same, as a file would give them
    const char *reason; // or NULL
    bool is_users;      // and not a preset's
} Assumption;

// Once the machine's keys have their values.
bool assumptions_read(Machine *machine, GError **error);

static inline const Assumption *assumption_at(const Machine *machine, guint index) {
    return &g_array_index(machine->assumptions, Assumption, index);
}

// NULL if the key has no range.
const Assumption *assumption_of(const Machine *machine, const Setting *setting);

// A range of one value says that the number is a choice, and not a guess.
static inline bool assumption_is_open(const Assumption *assumption) {
    return assumption->ends[END_LOW] < assumption->ends[END_HIGH];
}

// Refuses a key that can have no range: one that is no number, or that gives the machine its shape.
bool assumptions_expect_number(const Setting *setting, Mark mark, GError **error);

// As `assumed` takes them, in numbers alone. Only the open ones are there.
json_t *assumptions_to_json(const Machine *machine);
json_t *assumption_ends_to_json(const Assumption *assumption);
// The keys of an array of assumptions.
json_t *assumption_names_to_json(const GPtrArray *assumptions);
