#include "models/shortcuts/block_typed.h"

#include "models/parts/region.h"
#include "models/pe/scalar.h"
#include "models/shortcuts/block_bulk.h"
#include "models/shortcuts/host_vectors.h"

// A dense matrix on the host, of what the task's registers hold.
typedef struct {
    int64_t rows, columns;
    union {
        void *memory;
        double *fixed;
        float *reals;
    };
} Widened;

static void widened_clear(Widened *matrix) {
    g_free(matrix->memory);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Widened, widened_clear)

// Zeros, if the view has no buffer. It has no memory if the host has too little.
static Widened widen(const ts_task *task, const ts_view *view, int64_t rows, int64_t columns) {
    size_t bytes = task->is_fixed_point ? sizeof(double) : sizeof(float);
    Widened matrix = {rows, columns, .memory = g_try_malloc0_n((size_t)(rows * columns), bytes)};
    const ts_buffer *buffer = view->buffer;
    for (int64_t i = 0; buffer && matrix.memory && i < rows; i++) {
        for (int64_t j = 0; j < columns; j++) {
            double number = buffer_load(buffer, view_index(view, i, j));
            if (task->is_fixed_point)
                matrix.fixed[i * columns + j] = number;
            else
                matrix.reals[i * columns + j] = (float)number;
        }
    }
    return matrix;
}

WITH_HOST_VECTORS static void multiply_fixed(const Widened *sums, const Widened *a,
                                             const Widened *b, ts_update update) {
    int64_t columns = sums->columns;
    double sign = update == TS_SUBTRACT ? -1 : 1;
    for (int64_t i = 0; i < sums->rows; i++) {
        double *restrict row = &sums->fixed[i * columns];
        // Adding to -0 changes nothing, not even the sign of a zero.
        for (int64_t j = 0; update == TS_SET && j < columns; j++)
            row[j] = -0.0;
        for (int64_t k = 0; k < a->columns; k++) {
            double factor = sign * a->fixed[i * a->columns + k];
            const double *restrict terms = &b->fixed[k * columns];
            for (int64_t j = 0; j < columns; j++)
                row[j] += factor * terms[j];
        }
    }
}

static void multiply_reals(const Widened *sums, const Widened *a, const Widened *b,
                           ts_update update, bool fused) {
    const Widened *matrices[] = {sums, a, b};
    ts_buffer buffers[TS_COUNT(matrices)];
    ts_view views[TS_COUNT(matrices)];
    for (int i = 0; i < TS_COUNT(matrices); i++) {
        const Widened *matrix = matrices[i];
        buffers[i] = (ts_buffer){.words = matrix->reals};
        views[i] = ts_matrix(&buffers[i], 0, matrix->rows, matrix->columns, matrix->columns);
    }
    block_multiply_in_bulk(&views[0], update, &views[1], &views[2], fused);
}

static void store(ts_task *task, const ts_view *view, const Widened *sums) {
    for (int64_t i = 0, at = 0; i < sums->rows; i++)
        for (int64_t j = 0; j < sums->columns; j++, at++)
            scalar_store(task, view->buffer, view_index(view, i, j),
                         scalar_of(task, task->is_fixed_point ? sums->fixed[at] : sums->reals[at]));
}

bool block_multiply_typed(ts_task *task, const Product *product) {
    // A view whose rows overlap may stand for far more numbers than its buffer has.
    enum { MOST_NUMBERS = 1 << 24 };
    int64_t m = product->result.count[1], n = product->result.count[0], k = product->a.count[0];
    if (!host_has_vectors() || view_words(&product->a) + view_words(&product->b) > MOST_NUMBERS)
        return false;
    g_auto(Widened) a = widen(task, &product->a, m, k);
    g_auto(Widened) b = widen(task, &product->b, k, n);
    g_auto(Widened) sums = widen(task, &product->addend, m, n);
    if (!a.memory || !b.memory || !sums.memory)
        return false;

    ts_update update = product_update(product);
    if (task->is_fixed_point)
        multiply_fixed(&sums, &a, &b, update);
    else
        multiply_reals(&sums, &a, &b, update, task->machine->pe.fma);
    store(task, &product->result, &sums);
    return true;
}
