// The systolic blur. Each compute tile goes down strips of the image that are so narrow that two
// rows of the temporary stay in its registers.
//
//   feed_0    feed_1
//     v         v
//   tile_0    tile_1
//     v         v
//   store_0   store_1
#include "kernels/blur/blur.h"

#include "kernels/common/memory_tiles.h"

#include <inttypes.h>

typedef struct {
    Blur blur;
    ts_span columns;
    int64_t strip_words, strips;
    ts_channel *pixels, *means;
    ts_buffer *rows;
} Lane;

static ts_span strip_of(const Lane *lane, int64_t index) {
    return ts_within(lane->columns, ts_piece(lane->columns.count, lane->strip_words, index));
}

static void feed(ts_task *task, const void *arguments) {
    const Lane *lane = arguments;
    int64_t rows = lane->blur.height + BLUR_BORDER, pitch = lane->blur.width + BLUR_BORDER;
    for (int64_t i = 0; i < lane->strips; i++) {
        ts_span strip = strip_of(lane, i);
        int64_t words = strip.count + BLUR_BORDER;
        TS_APPLY(task, rows * words, TS_MOVE, ts_to(lane->pixels),
                 ts_in(ts_matrix(lane->blur.image, strip.first, rows, words, pitch)));
    }
}

static void blur_row(ts_task *task, const Lane *lane, int64_t row, int64_t words) {
    ts_operand older = ts_in(ts_range(lane->rows, row % 2 * words, words));
    ts_operand newer = ts_in(ts_range(lane->rows, (row + 1) % 2 * words, words));
    ts_operand across_factor = ts_each(ts_constant(task, lane->blur.across_factor));
    ts_operand down_factor = ts_each(ts_constant(task, lane->blur.down_factor));
    ts_word left = ts_receive(task, lane->pixels), middle = ts_receive(task, lane->pixels);
    ts_word across, down;
    ts_step steps[] = {
        TS_STEP(TS_ADD, ts_reg(&across), ts_reg(&left), ts_reg(&middle)),
        TS_STEP(TS_MOVE, ts_reg(&left), ts_reg(&middle)),
        TS_STEP(TS_MOVE, ts_reg(&middle), ts_from(lane->pixels)),
        TS_STEP(TS_ADD, ts_reg(&across), ts_reg(&across), ts_reg(&middle)),
        TS_STEP(TS_MUL, ts_reg(&across), ts_reg(&across), across_factor),
        TS_STEP(TS_ADD, ts_reg(&down), older, newer),
        TS_STEP(TS_MOVE, older, ts_reg(&across)),
        TS_STEP(TS_ADD, ts_reg(&down), ts_reg(&down), ts_reg(&across)),
        TS_STEP(TS_MUL, ts_to(lane->means), ts_reg(&down), down_factor),
    };
    // The first two rows only fill the temporary.
    if (row < BLUR_BORDER)
        steps[4].result = older;
    ts_stream(task, words, steps, row < BLUR_BORDER ? 5 : TS_COUNT(steps));
}

static void compute(ts_task *task, const void *arguments) {
    const Lane *lane = arguments;
    for (int64_t i = 0; i < lane->strips; i++)
        for (int64_t row = 0; row < lane->blur.height + BLUR_BORDER; row++)
            blur_row(task, lane, row, strip_of(lane, i).count);
}

static void store(ts_task *task, const void *arguments) {
    const Lane *lane = arguments;
    const Blur *blur = &lane->blur;
    for (int64_t i = 0; i < lane->strips; i++) {
        ts_span strip = strip_of(lane, i);
        TS_APPLY(
            task, blur->height * strip.count, TS_MOVE,
            ts_in(ts_matrix(blur->blurred, strip.first, blur->height, strip.count, blur->width)),
            ts_from(lane->means));
    }
}

// In a narrower lane, the border is too much of the work.
enum { USUAL_COLUMNS = 8, LEAST_COLUMNS = 4, USUAL_R = 8 };

static int64_t r_side_by_side(ts_plan *plan, int64_t width) {
    int64_t r = ts_smaller(ts_divide_up(width, USUAL_COLUMNS), USUAL_R);
    while (r > 1 && !ts_fits(plan, 3 * r, r, 3))
        r--;
    return r;
}

// Each feed and each store has a tile on the edge, and the lanes bend to reach them. On a small
// mesh they do better on the ports themselves, if that leaves room for twice as many lanes.
static int64_t r_with_ports(ts_plan *plan, int64_t width) {
    int64_t most = ts_smaller(ts_edge_tiles_of(plan).count / 2, ts_machine_of(plan)->tiles / 3);
    int64_t r = ts_larger(ts_smaller(width / LEAST_COLUMNS, most), 1);
    int64_t on_ports = ts_smaller(width / USUAL_COLUMNS, 2 * USUAL_R);
    while (on_ports > r && !ts_fits(plan, 3 * on_ports, 1, 1))
        on_ports--;
    return r < USUAL_R && on_ports >= 2 * r ? on_ports : r;
}

void blur_plan_stream(ts_plan *plan) {
    enum { SCALARS = 8 };
    Blur blur = blur_of(plan);
    int64_t r = ts_choose(plan, "mapping.r",
                          memory_tiles_follow_ports(plan) ? r_with_ports(plan, blur.width)
                                                          : r_side_by_side(plan, blur.width));
    ts_edge_tiles edge = memory_tiles_on_edge(plan, 3 * r);
    int64_t spare = ts_machine_of(plan)->register_words - SCALARS;
    int64_t words = ts_smaller(ts_larger(spare / ts_words_of(blur.temporary_type, 2), 1),
                               ts_divide_up(blur.width, r));
    Lane *lanes = ts_host_memory(plan, r, sizeof *lanes);
    for (int64_t i = 0; i < r; i++) {
        Lane *lane = &lanes[i];
        ts_task *feeder =
            ts_task_new(plan,
                        (ts_task_def){feed, lane, TS_MEMORY,
                                      .place = memory_tile_place(edge, i, ts_on_grid(i, 0))},
                        "feed_%" PRId64, i);
        ts_task *tile =
            ts_task_new(plan, (ts_task_def){compute, lane, TS_COMPUTE, .place = ts_on_grid(i, 1)},
                        "tile_%" PRId64, i);
        ts_task *sink =
            ts_task_new(plan,
                        (ts_task_def){store, lane, TS_MEMORY,
                                      .place = memory_tile_place(edge, r + i, ts_on_grid(i, 2))},
                        "store_%" PRId64, i);
        *lane = (Lane){blur, ts_share(blur.width, r, i), .strip_words = words};
        lane->strips = ts_divide_up(lane->columns.count, words);
        lane->pixels =
            ts_channel_new(plan, (ts_channel_def){"pixels", feeder, tile, .type = blur.type});
        lane->means = ts_channel_new(
            plan, (ts_channel_def){"means", tile, sink, .type = ts_buffer_type(blur.blurred)});
        lane->rows = ts_local_new_of(plan, tile, "temporary", blur.temporary_type, 2 * words);
    }
    ts_metric(plan, "working_set_bytes", (double)ts_bytes_of(blur.temporary_type, 2 * words));
    ts_metric(plan, "repeated_operations", 0);
}
