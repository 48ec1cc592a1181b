// To divide by a pivot d is to multiply by a reciprocal, which is worked out once for all columns.
//
// The square of a complex pivot would overflow or underflow long before the quotient did. So it is
// first scaled to u = d / max(|d.re|, |d.im|), and then r / d = r conj(u) / (d conj(u)), whose
// divisor is real.
#pragma once

#include "models/include/tilesim_complex.h"

// The words of a pivot. A real one has only the first.
enum { PIVOT_RECIPROCAL, PIVOT_U_RE, PIVOT_U_IM, PIVOT_MOST_WORDS };

static inline int64_t pivot_words(int64_t parts) {
    return parts == 2 ? PIVOT_MOST_WORDS : 1;
}

// Steps that put the words of the pivot d in `results`. A real d has no `im`.
void pivot_emit_inverse(ts_task *task, ts_body *body, ts_complex_reg d, const ts_operand *results);
// r / d, or r / conj(d).
ts_complex_reg pivot_emit_quotient(ts_body *body, ts_complex_reg r, const ts_word *pivot,
                                   bool conjugates);
