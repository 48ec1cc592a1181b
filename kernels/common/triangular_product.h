// c -= left right, on real or complex matrices: what most of `cholesky` and `solve` is.
//
// A block multiply is real, so a complex right factor is first written in its real form, which has
// two rows for each of its own: the first is for the left factor's real parts, and the second for
// its imaginary parts. A conjugate on either side then costs nothing.
#pragma once

#include "kernels/common/matrix_patches.h"
#include "models/include/tilesim_complex.h"

typedef enum { CONJUGATE_NEITHER, CONJUGATE_LEFT, CONJUGATE_RIGHT } Conjugation;

static inline int64_t real_form_numbers(int64_t rows, int64_t columns, int64_t parts) {
    return rows * columns * parts * parts;
}

// The first row of each pair. It can be cropped like any patch.
static inline ts_patch real_form_in(ts_buffer *room, int64_t rows, int64_t columns, int64_t parts) {
    ts_patch form = ts_dense(room, rows, columns, parts);
    form.pitch *= parts;
    return form;
}

// Each element of the stream takes the next of the patch. A real one has no `im`.
ts_complex_reg emit_element_load(ts_body *body, ts_patch patch);
// These leave the value in its registers.
void emit_element_store(ts_body *body, ts_patch patch, ts_complex_reg value);
void emit_real_form_store(ts_body *body, ts_patch form, ts_complex_reg value,
                          Conjugation conjugation);
ts_complex_reg emit_element_scaled(ts_body *body, ts_complex_reg value, ts_operand factor);

// The left factor may be transposed. A real right factor is its own real form.
void subtract_product(ts_task *task, ts_patch c, ts_patch left, ts_patch right_form);
