// The transpose between memory tiles. Each reader sends a band of rows to its writer,
// which stores them as columns.
#include "kernels/common/memory_tiles.h"
#include "kernels/transpose/transpose.h"

#include <inttypes.h>

typedef struct {
    Transpose problem;
    ts_span rows;
    ts_channel *channel;
} Band;

static void read_rows(ts_task *task, const void *arguments) {
    const Band *band = arguments;
    const Transpose *p = &band->problem;
    int64_t row_words = p->n * p->element_words, words = band->rows.count * row_words;
    TS_APPLY(
        task, p->batch * words, TS_MOVE, ts_to(band->channel),
        ts_in(ts_matrix(p->x, band->rows.first * row_words, p->batch, words, p->m * row_words)));
}

// The elements of a matrix whose rows are `pitch` words apart, column by column.
static ts_view by_columns(const Transpose *p, ts_buffer *buffer, int64_t offset, int64_t rows,
                          int64_t columns, int64_t pitch) {
    return ts_repeat(ts_matrix(buffer, offset, rows, p->element_words, pitch), columns,
                     p->element_words);
}

static void write_columns(ts_task *task, const void *arguments) {
    const Band *band = arguments;
    const Transpose *p = &band->problem;
    for (int64_t matrix = 0; matrix < p->batch; matrix++) {
        int64_t offset = (matrix * p->m * p->n + band->rows.first) * p->element_words;
        ts_view columns =
            by_columns(p, p->y, offset, p->n, band->rows.count, p->m * p->element_words);
        TS_APPLY(task, band->rows.count * p->n * p->element_words, TS_MOVE, ts_in(columns),
                 ts_from(band->channel));
    }
}

static int64_t default_r(ts_plan *plan, const Transpose *p, ts_edge_tiles edge) {
    if (edge.count > 1 && memory_tiles_follow_ports(plan)) {
        int64_t numbers = ts_buffer_words(p->x);
        int64_t bytes =
            ts_bytes_of(ts_buffer_type(p->x), numbers) + ts_bytes_of(ts_buffer_type(p->y), numbers);
        int64_t tiles = memory_tiles_for(plan, (double)bytes, 2 * (double)numbers);
        return ts_smaller(p->m, ts_larger(tiles / 2, 1));
    }
    int64_t r = ts_smaller(p->m, 8);
    while (r > 1 && !ts_fits(plan, 2 * r, r, 2))
        r--;
    return r;
}

void transpose_plan_stream(ts_plan *plan) {
    Transpose p = transpose_of(plan);
    ts_edge_tiles edge = ts_edge_tiles_of(plan);
    int64_t r = ts_choose(plan, "mapping.r", default_r(plan, &p, edge));
    Band *bands = ts_host_memory(plan, r, sizeof *bands);
    for (int64_t i = 0; i < r; i++) {
        ts_task *reader =
            ts_task_new(plan,
                        (ts_task_def){read_rows, &bands[i], TS_MEMORY,
                                      .place = memory_tile_place(edge, 2 * i, ts_on_grid(i, 0))},
                        "reader_%" PRId64, i);
        ts_task *writer = ts_task_new(
            plan,
            (ts_task_def){write_columns, &bands[i], TS_MEMORY,
                          .place = memory_tile_place(edge, 2 * i + 1, ts_on_grid(i, 1))},
            "writer_%" PRId64, i);
        bands[i] = (Band){p, ts_share(p.m, r, i),
                          ts_channel_new(plan, (ts_channel_def){"rows", reader, writer,
                                                                .type = ts_buffer_type(p.x)})};
    }
}
