// No word is used twice, so memory tiles do the work where x lies. They share out the results.
// Where those are too few, the tiles of a line each take a slice of the terms, and pass the sums
// on:
//
//     worker_0 > worker_1 > worker_2      some results
//     worker_3 > worker_4 > worker_5      the others
#include "kernels/common/memory_tiles.h"
#include "kernels/reduce/sums.h"

#include <inttypes.h>

typedef struct {
    Terms terms;
    Update update;
    ts_span numbers; // of y
    int64_t ways;
    ts_channel *west, *east;
} Slice;

static void sum_slice(ts_task *task, const void *arguments) {
    const Slice *slice = arguments;
    ts_op combine = slice->update.combine;
    int64_t at_once = MOST_SUMS / slice->ways;
    for (int64_t index = 0; index * at_once < slice->numbers.count; index++) {
        ts_span numbers = ts_within(slice->numbers, ts_piece(slice->numbers.count, at_once, index));
        SumGroup group = sum_group(task, slice->terms, numbers, combine, slice->ways);
        for (int64_t i = 0; slice->west && i < numbers.count; i++)
            TS_APPLY(task, 1, combine, ts_reg(&group.sums[i]), ts_from(slice->west),
                     ts_reg(&group.sums[i]));
        if (!slice->east) {
            store_group(task, &group, slice->update);
            continue;
        }
        for (int64_t i = 0; i < numbers.count; i++)
            ts_send(task, slice->east, group.sums[i]);
    }
}

void reduce_plan_stream(ts_plan *plan) {
    // A slice should be worth its step along the line.
    enum { LEAST_TERMS = 16 };
    enum { RESULT_CYCLES = 12 }; // its share of a group's waits, and its store
    Reduction r = reduction_of(plan);
    int64_t all_terms = ts_buffer_words(r.x), numbers = ts_buffer_words(r.y);
    double bytes = (double)ts_bytes_of(ts_buffer_type(r.x), all_terms);
    int64_t tiles =
        ts_choose(plan, "mapping.r",
                  memory_tiles_for(plan, bytes, (double)(2 * all_terms + RESULT_CYCLES * numbers)));
    int64_t lines = ts_smaller(tiles, ts_divide_up(numbers, MOST_SUMS));
    int64_t length = ts_smaller(tiles / lines, ts_divide_up(r.terms, LEAST_TERMS));

    ts_patch first_terms = ts_dense(r.x, r.outer, r.inner, r.parts);
    Terms all = {first_terms, r.terms, .stride = first_terms.pitch};
    all.first.pitch *= r.terms;
    Update update = {r.combine, .after = ts_dense(r.y, r.outer, r.inner, r.parts),
                     .scale = r.scale};
    Slice *slices = ts_host_memory(plan, lines * length, sizeof *slices);
    ts_edge_tiles edge = ts_edge_tiles_of(plan);
    ts_task *previous = NULL;
    for (int64_t i = 0; i < lines * length; i++) {
        int64_t line = i / length, place = i % length;
        slices[i] =
            (Slice){terms_within(all, ts_share(r.terms, length, place)), update,
                    ts_share(numbers, lines, line), .ways = sum_ways(ts_machine_of(plan), &r)};
        ts_task_def def = {sum_slice, &slices[i], TS_MEMORY,
                           .place = memory_tile_place(edge, i, (ts_place){0})};
        ts_task *tile = ts_task_new(plan, def, "worker_%" PRId64, i);
        if (place > 0)
            slices[i].west = slices[i - 1].east =
                ts_channel_new(plan, (ts_channel_def){"sums", previous, tile, .type = r.sum_type});
        previous = tile;
    }
}
