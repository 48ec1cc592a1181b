#include "kernels/fft/turn.h"

static void append(Words *words, ts_word *word) {
    words->words[words->count++] = word;
}

static ts_complex_reg input_of(Turn *turn, int64_t index) {
    return (ts_complex_reg){&turn->inputs[2 * index], &turn->inputs[2 * index + 1]};
}

// One output of the butterfly, from all its inputs. Terms whose weights are odd powers of
// exp(-i pi / 4) are summed apart, and turned together.
static void do_row_of_dft(Turn *turn, ts_task *task, const Stage *stage, int64_t position) {
    ts_body *body = &turn->arithmetic;
    int64_t radix = stage->radix, row = position % radix, step = 8 / radix * row;
    ts_complex_reg sums[2] = {{0}};
    for (int64_t j = 0; j < radix; j++) {
        int64_t is_odd = j * step % 2, eighths = (j - is_odd) * step % 8;
        ts_complex_reg term = input_of(turn, position - row + j), *sum = &sums[is_odd];
        *sum = sum->re ? ts_emit_turned_sum(body, *sum, term, eighths / 2) : term;
    }
    if (sums[1].re)
        sums[0] = ts_emit_turned_sum(body, sums[0], fft_eighth_turn(body, task, sums[1]), step / 2);
    ts_complex_reg result =
        ts_emit_product(body, sums[0], (ts_complex_reg){turn->twiddle, turn->twiddle + 1});
    turn->end = body->count;
    for (int64_t i = 0; i < 2 * stage->width; i++)
        append(&turn->received, &turn->inputs[i]);
    if (position + 1 < stage->width)
        turn->passed = turn->received;
    turn->results = (Words){2, {result.re, result.im}};
}

// All of a radix-2 butterfly, an operation a step. Returns its outputs.
static Words do_butterfly(Turn *turn, ts_task *task, double scale) {
    ts_body *body = &turn->arithmetic;
    ts_operand w_re = ts_reg(&turn->twiddle[0]), w_im = ts_reg(&turn->twiddle[1]), difference[2];
    Words outputs = {0};
    for (int part = 0; part < 2; part++) {
        ts_operand a = ts_reg(&turn->inputs[part]), b = ts_reg(&turn->inputs[2 + part]);
        ts_word *sum = TS_EMIT(body, TS_ADD, a, b);
        if (scale != 1)
            sum = TS_EMIT(body, TS_MUL, ts_reg(sum), ts_each(ts_constant(task, scale)));
        append(&outputs, sum);
        difference[part] = ts_reg(TS_EMIT(body, TS_SUB, a, b));
    }
    ts_word *re = TS_EMIT(body, TS_MUL, difference[0], w_re);
    ts_word *im = TS_EMIT(body, TS_MUL, difference[0], w_im);
    ts_word *product = TS_EMIT(body, TS_MUL, difference[1], w_im);
    append(&outputs, TS_EMIT(body, TS_SUB, ts_reg(re), ts_reg(product)));
    product = TS_EMIT(body, TS_MUL, difference[1], w_re);
    append(&outputs, TS_EMIT(body, TS_ADD, ts_reg(im), ts_reg(product)));
    return outputs;
}

static bool is_read_from(const ts_body *body, int first, const ts_word *word) {
    for (const ts_step *step = &body->steps[first]; step < &body->steps[body->count]; step++)
        if (step->operands[0].reg == word || step->operands[1].reg == word)
            return true;
    return false;
}

// The words that exist before this step and are still needed, by a later one or at the line's end.
static Words live_before(Turn *turn, int step, const Words *at_end) {
    enum { INPUTS = 4 };
    Words live = {0};
    for (int i = -INPUTS; i < step; i++) {
        ts_word *word = i < 0 ? &turn->inputs[INPUTS + i] : &turn->arithmetic.registers[i];
        if (is_read_from(&turn->arithmetic, step, word) || fft_words_find(at_end, word) >= 0)
            append(&live, word);
    }
    return live;
}

// An equal share of the butterfly's operations. Of two tiles, each finishes one output.
static void do_share(Turn *turn, const Tile *tile, const Stage *stage, int64_t position) {
    Words outputs = stage->radix == 1 ? (Words){2, {turn->inputs, turn->inputs + 1}}
                                      : do_butterfly(turn, tile->task, stage->scale);
    ts_span share = ts_share(turn->arithmetic.count, stage->width, position);
    turn->first = (int)share.first;
    turn->end = (int)(share.first + share.count);
    if (tile->array->is_crossed) {
        turn->results = (Words){2, {outputs.words[2 * position], outputs.words[2 * position + 1]}};
        outputs.count = 0;
    }
    turn->received = live_before(turn, turn->first, &outputs);
    turn->passed = live_before(turn, turn->end, &outputs);
}

void fft_turn_init(Turn *turn, const Tile *tile, const Stage *stage, int64_t position) {
    const Array *array = tile->array;
    turn->arithmetic.count = turn->first = 0;
    turn->received.count = turn->passed.count = turn->results.count = 0;
    if (array->is_crossed && (array->r > 2 || stage->radix == 1))
        do_row_of_dft(turn, tile->task, stage, position);
    else
        do_share(turn, tile, stage, position);
}
