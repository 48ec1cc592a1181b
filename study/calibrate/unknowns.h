// The keys that a fit may change, and the coordinates in which it does so.
//
// A time grows about in line with a delay, and with the reciprocal of a rate or a size. So the fit
// works on that "cost". A key's "move" is the change in its cost, over the width of its range: 0
// is the machine as it was, and 1 is slower by the whole range. A narrow range counts as wider.
#pragma once

#include "models/machine/assumptions.h"
#include "study/calibrate/measurements.h"

enum { UNKNOWNS_MAX = 160 }; // more than a machine has keys

// A move for each unknown.
typedef struct {
    double of[UNKNOWNS_MAX];
} Moves;

// How readily a misfit is blamed on a key.
typedef enum {
    SUSPECT_GUESS,   // it is hardly exact; or the user has named it
    SUSPECT_DEFAULT, // the machine leaves it out, as a cost that the chip may well not have
    SUSPECT_SIZE, // such as a queue's: it moves times erratically, and could be bent to any noise
} Suspicion;

typedef struct {
    const Setting *setting;
    const Assumption *assumption; // or NULL
    double start, low, high;      // its value, and the span that sets its scale
    double range_share;           // of that span, which its assumed range takes; 1 if it was named
    double least_move, most_move;
    bool is_reciprocal;
    Suspicion suspicion;
    enum { ANY_NUMBER, WHOLE_NUMBERS, POWERS_OF_TWO } takes;
} Unknown;

typedef struct {
    const Machine *machine;
    bool are_named; // by the user
    int count;
    Unknown keys[UNKNOWNS_MAX];
} Unknowns;

// Those of `names`, which ends with NULL; or, if that is NULL, all that have a range and a time.
// `file` is what the machine was read from.
bool unknowns_choose(Unknowns *unknowns, const Machine *machine, const Node *file,
                     char *const *names, const Measurements *measurements, GError **error);

// The nearest value that the key can have.
double unknown_value(const Unknown *unknown, double move);
double unknown_move(const Unknown *unknown, double value);
// The nearest move that has a value.
double unknown_snap(const Unknown *unknown, double move);
// From a move to another value, about that far on. It is 0 if there is no room that way.
double unknown_step(const Unknown *unknown, double move, double distance);
// The same or, if that is 0, the other way.
double unknown_step_either_way(const Unknown *unknown, double move, double distance);
// The move to the fast end of its assumed range; and whether it has one, and a move is near that.
double unknown_fast_end(const Unknown *unknown);
bool unknown_is_at_fast_end(const Unknown *unknown, double move);
// Whether it has so few values that an optimiser could not slide between them.
bool unknown_is_coarse(const Unknown *unknown);

// As a file gives it.
Text unknowns_text(const Unknowns *unknowns, int key, double value);
// A machine file on that base, with each key that has moved.
Node *unknowns_apply(const Unknowns *unknowns, const Moves *moves, const Node *base);
