// How one PE solves for some columns, where the whole triangle is in its scratchpad. It divides one
// row at a time by its pivot. Between rows it subtracts products, in the order of
// triangular_steps.h with blocks of one, so that most of them are large.
//
// No value decides a branch. A pivot of 0 leaves infinity or NaN in x, which the check finds.
#pragma once

#include "kernels/solve/solve.h"

// The rooms that it needs, for so many rows and columns of b.
enum { SUBSTITUTE_WORK, SUBSTITUTE_FORM, SUBSTITUTE_PIVOTS };
PanelRoomSizes substitute_room_sizes(const Solve *p, int64_t rows, int64_t columns);

// t is a square block on the diagonal of a, oriented. Its pivots serve until the next call.
void substitute_invert_pivots(ts_task *task, ts_buffer *const *rooms, ts_patch t);
void substitute(ts_task *task, const Solve *p, ts_buffer *const *rooms, ts_patch t, ts_patch b,
                ts_patch x);
// About how long the two take.
double substitute_cycles(const ts_rates *rates, const Solve *p, int64_t rows, int64_t columns);
