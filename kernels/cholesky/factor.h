// How one PE factors a square matrix, with any rows that lie beneath it in a larger one.
//
// It first eliminates with no roots, column by column, which leaves the pivots d on the diagonal:
//
//     w[i][j] = a[i][j] - the sum over k < j of w[i][k] conj(w[j][k]) / d[k]
//
// l is then w, with each column divided by the root of its pivot. Roots are slow, and this way
// nothing waits for them, so they can be taken together or shared among PEs.
//
// No value decides a branch. A pivot that is not positive leaves 0 or NaN in l, which the check
// finds.
#pragma once

#include "kernels/common/triangular_steps.h"

// The rooms that it needs, for so many columns and so many rows beneath the square.
enum { FACTOR_WORK, FACTOR_FORM, FACTOR_PIVOTS };
PanelRoomSizes factor_room_sizes(int64_t columns, int64_t rows_beneath, int64_t parts);

typedef struct {
    ts_patch work;
    ts_buffer *form;
    ts_view reciprocals; // of the pivots
    ts_view roots;       // of the pivots
    ts_view scales;      // the reciprocals of those
} Factor;

Factor factor_in(ts_buffer *const *rooms, int64_t columns, int64_t rows_beneath, int64_t parts);

void factor_eliminate(ts_task *task, const Factor *factor);
void factor_take_roots(ts_task *task, const Factor *factor, ts_span columns);
// Writes l's rows from `first` on, with their zeros.
void factor_write(ts_task *task, const Factor *factor, int64_t first, ts_patch l);

// About how long those take, with so many of the roots.
double factor_cycles(const ts_rates *rates, int64_t columns, int64_t rows_beneath, int64_t parts,
                     int64_t roots);

// All of that, for a square matrix.
void factor_matrix(ts_task *task, ts_buffer *const *rooms, ts_patch a, ts_patch l);
