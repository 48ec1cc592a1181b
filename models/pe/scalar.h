// What a register holds, and how that goes to and from memory. None of this takes time.
#pragma once

#include "models/pe/pe.h"

#include <string.h>

// A task on integers computes in fixed point, with accumulators so wide that nothing is lost before
// a store rounds it. A double stands for such a register. Any other task computes in float32.
typedef union {
    double fixed;
    float real;
} Scalar;

static inline Scalar scalar_of(const ts_task *task, double number) {
    return task->is_fixed_point ? (Scalar){.fixed = number} : (Scalar){.real = (float)number};
}

static inline double scalar_number(const ts_task *task, Scalar scalar) {
    return task->is_fixed_point ? scalar.fixed : scalar.real;
}

// A ts_word is a scalar's bits, and the time when they are ready.
static inline Scalar scalar_in(ts_word word) {
    Scalar scalar;
    memcpy(&scalar, &word, sizeof scalar);
    return scalar;
}

static inline ts_word scalar_word(Scalar scalar) {
    ts_word word = {0};
    memcpy(&word, &scalar, sizeof scalar);
    return word;
}

// Whether the task's registers and that memory hold the same bits.
static inline bool scalar_is_as_stored(const ts_task *task, const ts_buffer *buffer) {
    return buffer->is_float32 && !task->is_fixed_point;
}

static inline Scalar scalar_load(const ts_task *task, const ts_buffer *buffer, int64_t index) {
    if (G_LIKELY(scalar_is_as_stored(task, buffer)))
        return (Scalar){.real = buffer->words[index]};
    return scalar_of(task, buffer_load(buffer, index));
}

// A block's numbers must be stored in order, and reach memory with the last of them.
static inline void scalar_store(ts_task *task, ts_buffer *buffer, int64_t index, Scalar scalar) {
    if (G_LIKELY(scalar_is_as_stored(task, buffer)))
        buffer->words[index] = scalar.real;
    else
        task->saturations += buffer_store(buffer, index, scalar_number(task, scalar), task->block);
}
