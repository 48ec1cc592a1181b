// A permutation by strided DMA. A block comes in by rows and leaves by columns, so DDR sees long
// runs both ways, and only the scratchpad's banks see single elements. Matrices that are too small
// to be worth a transfer each travel several at a time, and PEs turn them.
#include "kernels/common/memory_tiles.h"
#include "kernels/common/pace.h"
#include "kernels/common/permutation.h"

#include <inttypes.h>
#include <math.h>

// Each row of a block starts one bank further on, so that a column spreads over the banks.
enum { SKEW_WORDS = 16, SKEW_BYTES = 4 * SKEW_WORDS };

// The rows or the columns of y, in runs that are each cut into blocks.
typedef struct {
    int64_t run, block;
} Cut;

typedef struct {
    Permutation permutation;
    Cut rows, columns;
    bool is_of_matrices; // a block is several whole ones
} Blocking;

static int64_t blocks_along(Cut cut, int64_t length) {
    return length / cut.run * ts_divide_up(cut.run, cut.block);
}

static ts_span block_along(Cut cut, int64_t index) {
    int64_t per_run = ts_divide_up(cut.run, cut.block);
    ts_span run = {index / per_run * cut.run, cut.run};
    return ts_within(run, ts_piece(cut.run, cut.block, index % per_run));
}

static int64_t block_count(const Blocking *blocking) {
    ts_patch y = blocking->permutation.y;
    return blocks_along(blocking->rows, y.rows) * blocks_along(blocking->columns, y.columns);
}

// The blocks go along the rows of y.
static ts_region block_of_y(const void *context, int64_t number) {
    const Blocking *blocking = context;
    int64_t across = blocks_along(blocking->columns, blocking->permutation.y.columns);
    return (ts_region){block_along(blocking->rows, number / across),
                       block_along(blocking->columns, number % across)};
}

static ts_region block_of_x(const ts_strip *strip) {
    return permutation_source(&((const Blocking *)strip->context)->permutation, strip->region);
}

// ---- Turning a block ----

static ts_patch as_in_y(const Permutation *permutation, ts_patch block) {
    return permutation->turns ? ts_patch_transposed(block) : block;
}

// The put does the work.
static void turn(ts_task *task, ts_strip *strip) {
    (void)task;
    strip->output = as_in_y(&((const Blocking *)strip->context)->permutation, strip->inputs[0]);
}

// The part of a patch that holds `whole`.
static ts_patch part_of(ts_patch patch, ts_region whole, ts_region part) {
    part.rows.first -= whole.rows.first;
    part.columns.first -= whole.columns.first;
    return ts_crop(patch, part.rows, part.columns);
}

typedef void Copy(ts_task *task, ts_view to, ts_view from);

static void turn_matrices(ts_task *task, const ts_strip *strip, Copy *copy) {
    const Permutation *p = &((const Blocking *)strip->context)->permutation;
    ts_region block = strip->region, source = block_of_x(strip);
    int64_t rows = ts_smaller(p->axes[p->down].size, block.rows.count);
    int64_t columns = ts_smaller(p->axes[p->rank - 1].size, block.columns.count);
    for (int64_t row = block.rows.first; row < ts_end(block.rows); row += rows) {
        for (int64_t column = block.columns.first; column < ts_end(block.columns);
             column += columns) {
            ts_region matrix = {{row, rows}, {column, columns}};
            ts_patch x = part_of(strip->inputs[0], source, permutation_source(p, matrix));
            copy(task, ts_patch_view(part_of(strip->output, block, matrix)),
                 ts_patch_view(as_in_y(p, x)));
        }
    }
}

// For where there is no put, or one put cannot do it: DMA changes no type, and has three axes.
static void turn_on_pe(ts_task *task, ts_strip *strip) {
    turn_matrices(task, strip, ts_copy);
}

static void load_and_store(ts_task *task, ts_view to, ts_view from) {
    TS_APPLY(task, to.count[0] * to.count[1] * to.count[2], TS_MOVE, ts_in(to), ts_in(from));
}

static void turn_in_place(ts_task *task, ts_strip *strip) {
    turn_matrices(task, strip, load_and_store);
}

// ---- The size of a block ----

// Extends a block that is one whole matrix along y's next axis, if x has that next too.
static Blocking with_matrices(Blocking blocking, int64_t count) {
    const Permutation *p = &blocking.permutation;
    // It takes a few to pay for the PEs' work, unless they lengthen runs of y that waste bursts.
    enum { LEAST_MATRICES = 4, SHORT_RUN_BYTES = 64 };
    int last = p->rank - 1;
    bool extends_rows = p->down == last - 1;
    int64_t run_bytes = ts_bytes_of(ts_buffer_type(p->y.buffer), p->axes[last].size * p->y.parts);
    int64_t least = !extends_rows && run_bytes < SHORT_RUN_BYTES ? 2 : LEAST_MATRICES;
    if (count < least || (extends_rows && p->down == 0))
        return blocking;
    PermutedAxis next = p->axes[extends_rows ? p->down - 1 : last - 1];
    PermutedAxis down = p->axes[p->down], across = p->axes[last];
    if (next.x_stride != down.size * down.x_stride &&
        next.x_stride != across.size * across.x_stride)
        return blocking;
    Cut *cut = extends_rows ? &blocking.rows : &blocking.columns;
    *cut = (Cut){cut->run * next.size, cut->run * ts_smaller(count, next.size)};
    blocking.is_of_matrices = true;
    return blocking;
}

// A block has about edge x edge elements. Where one axis is shorter than the edge, it is longer
// along the other.
static Blocking blocking_of(Permutation p, int64_t edge) {
    int64_t area = edge * edge, run = p.axes[p.rank - 1].size;
    if (!p.turns && p.rank > 2 && run < area) {
        p = permutation_of_runs(p);
        area /= run;
        edge = (int64_t)sqrt((double)area);
    }
    int64_t rows = p.axes[p.down].size, columns = p.axes[p.rank - 1].size;
    int64_t width = ts_smaller(columns, p.turns ? area / ts_smaller(rows, edge) : area);
    int64_t height = ts_smaller(rows, area / (p.turns ? ts_smaller(columns, edge) : width));
    Blocking blocking = {p, {rows, height}, .columns = {columns, width}};
    return with_matrices(blocking, area / (rows * columns));
}

static ts_region first_block_of_x(const Blocking *blocking) {
    return permutation_source(&blocking->permutation, block_of_y(blocking, 0));
}

// Of the rows of a block of x in scratchpad.
static int64_t pitch_of(const Blocking *blocking) {
    ts_patch x = blocking->permutation.x;
    int64_t numbers = first_block_of_x(blocking).columns.count * x.parts;
    int64_t skew = SKEW_BYTES / ts_bytes_of(ts_buffer_type(x.buffer), 1);
    return numbers + (numbers % (2 * skew) ? 0 : skew);
}

static bool turns_on_pes(const Blocking *blocking) {
    const Permutation *p = &blocking->permutation;
    return blocking->is_of_matrices || ts_buffer_type(p->x.buffer) != ts_buffer_type(p->y.buffer);
}

static bool fits(const ts_machine *machine, Blocking blocking, int64_t rooms) {
    const Permutation *p = &blocking.permutation;
    int64_t x_numbers = first_block_of_x(&blocking).rows.count * pitch_of(&blocking);
    int64_t y_numbers = blocking.rows.block * blocking.columns.block * p->y.parts;
    int64_t words = ts_words_of(ts_buffer_type(p->x.buffer), x_numbers) + SKEW_WORDS;
    if (turns_on_pes(&blocking))
        words += ts_words_of(ts_buffer_type(p->y.buffer), y_numbers) + SKEW_WORDS;
    return rooms * words <= machine->scratchpad_words;
}

typedef struct {
    ts_plan *plan;
    Permutation permutation;
    int64_t buffers;
} Sizing;

static double cycles_with(const void *context, StripChoice choice) {
    const Sizing *sizing = context;
    const ts_machine *machine = ts_machine_of(sizing->plan);
    Blocking blocking = blocking_of(sizing->permutation, choice.size);
    if (!fits(machine, blocking, choice.pes * sizing->buffers))
        return INFINITY;
    const Permutation *p = &blocking.permutation;
    StripCost cost = {0};
    pace_add_transfer(sizing->plan, &cost, p->x, first_block_of_x(&blocking), 1);
    pace_add_transfer(sizing->plan, &cost, p->y, block_of_y(&blocking, 0), 1);
    double elements = (double)(blocking.rows.block * blocking.columns.block);
    double matrices = ceil(elements / (double)(p->axes[p->down].size * p->axes[p->rank - 1].size));
    if (turns_on_pes(&blocking))
        cost.compute_cycles =
            elements * (double)p->y.parts + matrices * ts_rates_of(sizing->plan).loop_cycles;
    else if (p->turns)
        cost.runs += elements;
    return pace_cycles(sizing->plan, cost, block_count(&blocking), pace_pes(sizing->plan, choice),
                       sizing->buffers);
}

static StripChoice choose_blocks(ts_plan *plan, Permutation p, int64_t buffers) {
    // Past the largest, the first get and the last put take too much of the time.
    enum { USUAL_EDGE = 64, LARGEST_EDGE = 128 };
    // More PEs than this only queue at the DMA engine, unless they turn the blocks themselves.
    enum { PES_FOR_DMA = 4 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t pes = machine->pes_per_cluster;
    Blocking usual = blocking_of(p, ts_given_or(plan, "mapping.block", USUAL_EDGE));
    bool is_too_large = ts_has_value(plan, "mapping.block") && !fits(machine, usual, pes * buffers);
    if (!turns_on_pes(&usual) || is_too_large)
        pes = ts_smaller(pes, PES_FOR_DMA);
    StripSearch search = {
        "mapping.block", {USUAL_EDGE, pes}, LARGEST_EDGE, cycles_with, &(Sizing){plan, p, buffers}};
    return pace_choose(plan, search);
}

// ---- Mappings ----

static ts_strip_loop loop_over(ts_plan *plan, Blocking blocking,
                               void (*compute)(ts_task *task, ts_strip *strip)) {
    Blocking *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = blocking;
    return (ts_strip_loop){
        .context = kept,
        .inputs = {{"block", blocking.permutation.x, .needs = block_of_x}},
        .output = {.whole = blocking.permutation.y},
        .region = block_of_y,
        .strips = {0, block_count(kept)},
        .compute = compute,
    };
}

static void offer_fusion(ts_plan *plan, Permutation p) {
    static const char *const unused_keys[] = {"block", "pes", "buffers", NULL};
    ts_fusion fusion = {loop_over(plan, blocking_of(p, 1), turn_on_pe), p.axes[p.down].size,
                        .turns = p.turns, .unused_keys = unused_keys};
    fusion.loop.height = fusion.loop.width = 1;
    if (p.down < p.rank - 2)
        fusion.run_columns = p.axes[p.rank - 1].size;
    ts_offer_fusion(plan, fusion);
}

void permutation_plan_blocked(ts_plan *plan, Permutation permutation) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    StripChoice choice = choose_blocks(plan, permutation, buffers);
    Blocking blocking = blocking_of(permutation, choice.size);
    ts_strip_loop loop = loop_over(plan, blocking, turns_on_pes(&blocking) ? turn_on_pe : turn);
    loop.inputs[0].pitch = pitch_of(&blocking);
    loop.output.room = turns_on_pes(&blocking) ? TS_OWN_ROOM : TS_INPUT_ROOM;

    int64_t blocks = loop.strips.count;
    int64_t count = ts_smaller(blocks, pace_pes(plan, choice));
    for (int64_t i = 0; i < count; i++) {
        loop.strips = ts_share(blocks, count, i);
        ts_team_def def = {&loop, .cluster = i * machine->clusters / count, .buffers = buffers};
        ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
    }
    offer_fusion(plan, permutation);
}

void permutation_plan_in_place(ts_plan *plan, Permutation permutation) {
    // A block should stay in a tile's cache, and each tile have a few.
    enum { MOST_EDGE = 32, BLOCKS_PER_TILE = 4 };
    ts_patch x = permutation.x, y = permutation.y;
    int64_t numbers = ts_buffer_words(x.buffer), edge = MOST_EDGE;
    int64_t bytes = ts_bytes_of(ts_buffer_type(x.buffer), numbers) +
                    ts_bytes_of(ts_buffer_type(y.buffer), numbers);
    int64_t tiles =
        ts_choose(plan, "mapping.r", memory_tiles_for(plan, (double)bytes, 2 * (double)numbers));
    int64_t elements = y.rows * y.columns;
    while (edge > 1 && edge * edge * BLOCKS_PER_TILE * tiles > elements)
        edge /= 2;
    ts_strip_loop loop = loop_over(plan, blocking_of(permutation, edge), turn_in_place);
    memory_tiles_plan(plan, &loop, tiles);
}
