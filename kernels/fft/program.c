#include "kernels/fft/program.h"

#include <math.h>

ts_word *program_add(Program *program, const ts_step *step) {
    ts_word *result = &program->registers[program->count];
    ts_step *added = &program->steps[program->count++];
    *added = *step;
    if (added->result.kind == TS_NOWHERE && !added->result.tee)
        added->result = ts_reg(result);
    return result;
}

Complex program_product(Program *program, Complex a, Complex b) {
    ts_word *re = EMIT(program, TS_MUL, ts_reg(a.re), ts_reg(b.re));
    ts_word *im = EMIT(program, TS_MUL, ts_reg(a.re), ts_reg(b.im));
    re = EMIT(program, TS_FMS, ts_reg(a.im), ts_reg(b.im), ts_reg(re));
    return (Complex){re, EMIT(program, TS_FMA, ts_reg(a.im), ts_reg(b.re), ts_reg(im))};
}

Complex program_scaled(Program *program, Complex a, ts_word factor) {
    ts_word *re = EMIT(program, TS_MUL, ts_reg(a.re), ts_each(factor));
    return (Complex){re, EMIT(program, TS_MUL, ts_reg(a.im), ts_each(factor))};
}

Complex program_turned_sum(Program *program, Complex a, Complex b, int64_t quarters) {
    ts_op for_re = quarters < 2 ? TS_ADD : TS_SUB, for_im = quarters % 3 ? TS_SUB : TS_ADD;
    if (quarters % 2) {
        ts_word *im = EMIT(program, for_im, ts_reg(a.im), ts_reg(b.re));
        return (Complex){EMIT(program, for_re, ts_reg(a.re), ts_reg(b.im)), im};
    }
    ts_word *re = EMIT(program, for_re, ts_reg(a.re), ts_reg(b.re));
    return (Complex){re, EMIT(program, for_im, ts_reg(a.im), ts_reg(b.im))};
}

Complex program_eighth_turn(Program *program, ts_task *task, Complex a) {
    return program_scaled(program, program_turned_sum(program, a, a, 1),
                          ts_constant(task, (float)M_SQRT1_2));
}
