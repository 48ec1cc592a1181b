#include "models/pe/stream_bulk.h"

#include "models/pe/alu.h"
#include "models/pe/host_vectors.h"

#include <string.h>

// Every cell becomes a row of a batch's elements. The rows of a small loop fit the host's L1 cache.
enum { BATCH_WORDS = 16384, MOST_ELEMENTS = 512 };

ALWAYS_INLINE void copy_strided(float *to, int64_t to_stride, const float *from,
                                int64_t from_stride, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i * to_stride] = from[i * from_stride];
}

ALWAYS_INLINE void transfer(Walk *walk, float *row, int64_t count, bool stores) {
    int64_t stride = walk->view.stride[0];
    for (int64_t run; count > 0; count -= run, row += run) {
        float *memory = &walk->words[walk->offset];
        run = MIN(count, walk->left[0]);
        if (stride == 1 && run >= 8)
            memcpy(stores ? memory : row, stores ? row : memory, (size_t)run * sizeof *row);
        else if (stores)
            copy_strided(memory, stride, row, 1, run);
        else if (stride == 2)
            copy_strided(row, 1, memory, 2, run);
        else
            copy_strided(row, 1, memory, stride, run);
        walk_skip(walk, run);
    }
}

// `result` is one of the operands' rows, or apart from them all.
ALWAYS_INLINE void compute_with(ts_op op, bool fused, float *result, const float *a, const float *b,
                                const float *c, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        result[i] = alu_result(op, fused, a[i], b[i], c[i]);
}

ALWAYS_INLINE void compute_row(const Action *action, bool fused, float *rows, int64_t width,
                               int64_t count) {
    float *result = rows + action->cell * width;
    const float *a = rows + action->operands[0] * width, *b = rows + action->operands[1] * width;
    const float *c = rows + action->operands[2] * width;
    // With the operation a constant in each case, the compiler can vectorise the loop.
#define CASE(op)                                                                                   \
    case op:                                                                                       \
        compute_with(op, fused, result, a, b, c, count);                                           \
        break
    switch (action->op) {
        CASE(TS_MOVE);
        CASE(TS_NEG);
        CASE(TS_ABS);
        CASE(TS_SQRT);
        CASE(TS_ADD);
        CASE(TS_SUB);
        CASE(TS_MUL);
        CASE(TS_DIV);
        CASE(TS_MAX);
        CASE(TS_MIN);
        CASE(TS_GREATER);
        CASE(TS_FMA);
        CASE(TS_FMS);
        CASE(TS_SELECT);
    }
#undef CASE
}

ALWAYS_INLINE void compute_batches(Loop *loop, bool fused) {
    _Alignas(32) float rows[BATCH_WORDS];
    int64_t width = MIN(MIN(BATCH_WORDS / loop->cell_count, MOST_ELEMENTS) & ~7, loop->left);
    for (int cell = 0; cell < loop->cell_count; cell++)
        copy_strided(rows + cell * width, 1, &loop->cells[cell], 0, width);
    int64_t count = width;
    for (int64_t left = loop->left; left > 0; left -= count) {
        count = MIN(left, width);
        for (int i = 0; i < loop->action_count; i++) {
            const Action *action = &loop->actions[i];
            if (action->kind == ACTION_COMPUTE)
                compute_row(action, fused, rows, width, count);
            else
                transfer(&action->access->walk, rows + action->cell * width, count,
                         action->kind == ACTION_STORE);
        }
    }
    copy_strided(loop->cells, 1, rows + count - 1, width, loop->cell_count);
}

WITH_HOST_VECTORS static void compute_with_vectors(Loop *loop, bool fused) {
    if (fused)
        compute_batches(loop, true);
    else
        compute_batches(loop, false);
}

static bool is_plain_copy(const Loop *loop) {
    return loop->action_count == 3 && loop->access_count == 2 && loop->actions[1].op == TS_MOVE &&
           loop->actions[1].kind == ACTION_COMPUTE && !loop->register_count;
}

void stream_values_in_bulk(Loop *loop, bool fused) {
    if (is_plain_copy(loop) && loop->accesses[0].region.run_bytes > WORD_BYTES &&
        loop->accesses[1].region.run_bytes > WORD_BYTES)
        region_copy(&loop->accesses[1].region, &loop->accesses[0].region);
    else if (host_has_vectors())
        compute_with_vectors(loop, fused);
    else
        compute_batches(loop, fused);
}
