// Puts the steps of a stream together, with a fresh register for each result.
#pragma once

#include "models/include/tilesim.h"

// Only `count` needs a value to start with, and it is 0.
typedef struct {
    int count;
    ts_word registers[TS_MAX_STEPS];
    ts_step steps[TS_MAX_STEPS];
} Program;

typedef struct {
    ts_word *re, *im;
} Complex;

// Returns the register of the step's result, unless the step names another place for it.
ts_word *program_add(Program *program, const ts_step *step);

// EMIT(program, TS_ADD, ts_reg(a), ts_reg(b))
#define EMIT(program, op, ...) program_add(program, &TS_STEP(op, ts_to(NULL), __VA_ARGS__))

// The step that computes `value`, which no step reads, puts it there instead.
static inline void program_redirect(Program *program, const ts_word *value, ts_operand result) {
    program->steps[value - program->registers].result = result;
}

static inline void program_run(ts_task *task, const Program *program, int64_t count) {
    ts_stream(task, count, program->steps, program->count);
}

Complex program_product(Program *program, Complex a, Complex b);
Complex program_scaled(Program *program, Complex a, ts_word factor);
// a + b (-i)^quarters, for which nothing needs multiplying. It reads b's real part first.
Complex program_turned_sum(Program *program, Complex a, Complex b, int64_t quarters);
// a exp(-i pi / 4)
Complex program_eighth_turn(Program *program, ts_task *task, Complex a);
