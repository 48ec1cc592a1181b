#include "kernels/conv2d/strips.h"

#include "kernels/common/spans.h"

#include <math.h>

// Of the grids of PEs, the one whose largest share is least. Long rows make long loops, so a cut
// across them must gain something.
ts_region conv2d_share(const ts_strip *strip, int64_t cell_rows, int64_t cell_columns) {
    int64_t rows = strip->region.rows.count, columns = strip->region.columns.count;
    int64_t best = 1, least = INT64_MAX;
    for (int64_t across = 1; across <= strip->members; across++) {
        int64_t height = ts_divide_up(ts_divide_up(rows, cell_rows), strip->members / across);
        int64_t width = ts_divide_up(ts_divide_up(columns, cell_columns), across);
        if (height * (width + 1) < least) {
            least = height * (width + 1);
            best = across;
        }
    }
    int64_t down = strip->members / best;
    if (strip->member >= down * best)
        return (ts_region){0};
    return (ts_region){span_share((ts_span){0, rows}, cell_rows, down, strip->member / best),
                       span_share((ts_span){0, columns}, cell_columns, best, strip->member % best)};
}

ts_patch conv2d_sums(const ts_strip *strip) {
    if (!strip->scratch[0])
        return strip->output;
    return ts_dense(strip->scratch[0], strip->output.rows, strip->output.columns, 1);
}

static int64_t sum_numbers(const void *context, int64_t rows, int64_t columns) {
    (void)context;
    return rows * columns;
}

ts_strip_scratch conv2d_sum_room(const Conv2d *conv) {
    return (ts_strip_scratch){"sums", conv->sum_type, sum_numbers};
}

int64_t conv2d_room_words(ts_number_type type, int64_t numbers) {
    enum { ALIGNMENT_WORDS = 16 };
    return ts_words_of(type, numbers) + ALIGNMENT_WORDS;
}

double conv2d_accesses(const ts_rates *rates, const ts_buffer *tensor, int64_t count,
                       int64_t stride) {
    double reach = (double)ts_bytes_of(ts_buffer_type(tensor), (count - 1) * stride);
    return fmin(1 + reach / rates->access_bytes, (double)count);
}

// A product has the speed of its first operand's type, so that must be the wider.
void conv2d_multiply_add(ts_task *task, ts_view result, ts_view addend, ts_view weights,
                         ts_view patches) {
    if (ts_bytes_of(ts_buffer_type(weights.buffer), 1) >=
        ts_bytes_of(ts_buffer_type(patches.buffer), 1))
        ts_block_multiply_add(task, result, addend, weights, patches);
    else
        ts_block_multiply_add(task, ts_transposed(result), ts_transposed(addend),
                              ts_transposed(patches), ts_transposed(weights));
}

double conv2d_matrix_products(const ts_rates *rates, const Conv2d *conv) {
    double widening = (double)ts_bytes_of(ts_buffer_type(conv->w), 1) /
                      (double)ts_bytes_of(ts_buffer_type(conv->x), 1);
    return rates->matrix_products / fmax(widening, 1);
}
