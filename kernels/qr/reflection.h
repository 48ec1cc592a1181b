// One Householder reflection, I - k v v*, by PEs that share the rows of a matrix in scratchpad.
//
// The rows are dealt into shares. A sum over the rows is taken share by share, and every PE then
// adds up those partial sums. So its bits depend on the shares, and not on how many PEs take them.
#pragma once

#include "kernels/qr/qr.h"

// One of those PEs.
typedef struct {
    int64_t shares;
    ts_span own;         // the shares that it takes
    ts_barrier *barrier; // NULL if it is alone
    // All have the same room for these.
    ts_view one;       // a word that holds 1
    ts_view squares;   // a word for each share
    ts_patch partials; // a row for each share
    // These are its own.
    ts_patch sums; // a row
    ts_view parts; // the start of width^2 words for each element of a row
} Sharer;

typedef struct {
    const Sharer *pe;
    int64_t diagonal; // the first row that it changes
    ts_span dealt;    // the rows that make up the shares
    ts_patch x, v;    // whole columns: the one that it makes zero below the diagonal, and its own
    bool is_adjoint;  // it is to be undone
} Reflection;

static inline void sharer_wait(ts_task *task, const Sharer *pe) {
    if (pe->barrier)
        ts_barrier_wait(task, pe->barrier);
}

// The part of those rows that is in the PE's shares.
ts_span sharer_rows(const Sharer *pe, ts_span dealt);

// The PE's rows of a matrix, from the diagonal down.
ts_patch reflection_own_rows(const Reflection *reflection, ts_patch matrix);
bool reflection_has_diagonal(const Reflection *reflection);

// Every PE calls the next three.

// Writes v, and may scale x. Returns the element of the diagonal that x is reflected to.
ts_word reflection_form(ts_task *task, const Reflection *reflection);
// The two halves of c -= k v v* c. The first returns v* c, in room that is the PE's own.
ts_patch reflection_project(ts_task *task, const Reflection *reflection, ts_patch c);
void reflection_subtract(ts_task *task, const Reflection *reflection, ts_patch c,
                         ts_patch products);

// result = left* right. If they are complex, `room` starts four words for each element of it.
void reflection_multiply_adjoint(ts_task *task, int64_t width, ts_view result, ts_view left,
                                 ts_view right, ts_view room);
