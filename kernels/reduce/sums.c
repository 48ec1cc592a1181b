#include "kernels/reduce/sums.h"

// Terms are summed in runs, because one long sum of 32-bit floats loses its small terms.
enum { RUN_TERMS = 2048 };

static int64_t numbers_in(ts_patch patch) {
    return patch.rows * patch.columns * patch.parts;
}

void sum_across(ts_task *task, Terms terms, Update update) {
    ts_view first = ts_patch_view(terms.first);
    bool continues = update.before.buffer != NULL;
    ts_operand so_far = ts_in(continues ? ts_patch_view(update.before) : first);
    ts_step steps[MOST_TERMS_ACROSS + 1];
    int count = 0;
    ts_word sum;
    for (int64_t term = !continues; term < terms.count; term++) {
        steps[count++] = TS_STEP(update.combine, ts_reg(&sum), so_far,
                                 ts_in(ts_shifted(first, term * terms.stride)));
        so_far = ts_reg(&sum);
    }
    if (update.scale != 1)
        steps[count++] =
            TS_STEP(TS_MUL, ts_reg(&sum), so_far, ts_each(ts_constant(task, update.scale)));
    if (count == 0)
        steps[count++] = TS_STEP(TS_MOVE, ts_reg(&sum), so_far);
    steps[count - 1].result = ts_in(ts_patch_view(update.after));
    ts_stream(task, numbers_in(update.after), steps, count);
}

int64_t sum_ways(const ts_machine *machine, const Reduction *reduction) {
    // Fewer terms for each would not pay for adding the partial sums up.
    enum { LEAST_TERMS = 32 };
    int64_t ways = 1, side_by_side = reduction->inner * reduction->parts;
    while (ways < MOST_SUMS && ways * side_by_side < machine->accumulators &&
           2 * ways * LEAST_TERMS <= reduction->terms)
        ways *= 2;
    return ways;
}

static int64_t offset_of(ts_patch patch, int64_t number) {
    int64_t element = number / patch.parts;
    return patch.offset + element / patch.columns * patch.pitch +
           element % patch.columns * patch.step + number % patch.parts;
}

// Deals the terms of each number in turn to its partial sums, which TS_MOVE sets.
static void add_to_partials(ts_task *task, ts_word partials[MOST_SUMS], Terms terms,
                            ts_span numbers, ts_op op, int64_t ways) {
    ts_step steps[MOST_SUMS];
    int64_t rounds = terms.count / ways;
    for (int64_t i = 0; i < ways * numbers.count; i++) {
        int64_t first = offset_of(terms.first, numbers.first + i % numbers.count) +
                        i / numbers.count * terms.stride;
        ts_operand term = ts_in(ts_strided(terms.first.buffer, first, rounds, ways * terms.stride));
        steps[i] = op == TS_MOVE ? TS_STEP(op, ts_reg(&partials[i]), term)
                                 : TS_STEP(op, ts_reg(&partials[i]), ts_reg(&partials[i]), term);
    }
    if (rounds > 0)
        ts_stream(task, rounds, steps, (int)(ways * numbers.count));
}

static ts_word combined(ts_task *task, ts_op combine, ts_word a, ts_word b) {
    return combine == TS_MAX ? ts_max(task, a, b) : ts_add(task, a, b);
}

static SumGroup sum_run(ts_task *task, Terms terms, ts_span numbers, ts_op combine, int64_t ways) {
    ways = terms.count < ways ? 1 : ways;
    int64_t dealt = terms.count - terms.count % ways;
    SumGroup group = {.numbers = numbers};
    ts_word *sums = group.sums;
    add_to_partials(task, sums, terms_within(terms, (ts_span){0, ways}), numbers, TS_MOVE, ways);
    add_to_partials(task, sums, terms_within(terms, (ts_span){ways, dealt - ways}), numbers,
                    combine, ways);
    add_to_partials(task, sums, terms_within(terms, (ts_span){dealt, terms.count - dealt}), numbers,
                    combine, 1);
    for (int64_t half = ways / 2 * numbers.count; half >= numbers.count; half /= 2)
        for (int64_t i = 0; i < half; i++)
            sums[i] = combined(task, combine, sums[i], sums[half + i]);
    return group;
}

SumGroup sum_group(ts_task *task, Terms terms, ts_span numbers, ts_op combine, int64_t ways) {
    Terms run = terms_within(terms, ts_piece(terms.count, RUN_TERMS, 0));
    SumGroup group = sum_run(task, run, numbers, combine, ways);
    for (int64_t index = 1; index * RUN_TERMS < terms.count; index++) {
        run = terms_within(terms, ts_piece(terms.count, RUN_TERMS, index));
        SumGroup next = sum_run(task, run, numbers, combine, ways);
        for (int64_t i = 0; i < numbers.count; i++)
            group.sums[i] = combined(task, combine, group.sums[i], next.sums[i]);
    }
    return group;
}

void store_group(ts_task *task, const SumGroup *group, Update update) {
    for (int64_t i = 0; i < group->numbers.count; i++) {
        int64_t number = group->numbers.first + i;
        ts_word sum = group->sums[i];
        if (update.before.buffer) {
            ts_word before = ts_load(task, update.before.buffer, offset_of(update.before, number));
            sum = combined(task, update.combine, before, sum);
        }
        if (update.scale != 1)
            sum = ts_mul(task, sum, ts_constant(task, update.scale));
        ts_store(task, update.after.buffer, offset_of(update.after, number), sum);
    }
}

void sum_along(ts_task *task, Terms terms, Update update, int64_t ways) {
    int64_t total = numbers_in(update.after), at_once = MOST_SUMS / ways;
    for (int64_t index = 0; index * at_once < total; index++) {
        SumGroup group =
            sum_group(task, terms, ts_piece(total, at_once, index), update.combine, ways);
        store_group(task, &group, update);
    }
}
