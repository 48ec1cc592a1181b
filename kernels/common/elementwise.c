// The output is cut into tiles: a few short rows, or a piece of a long one. In the blocked style,
// clusters take rows in order, and their PEs go down the rows piece by piece, so that a row which
// is broadcast is fetched once. In the stream style no word is used twice, so there is nothing to
// pass on, and memory tiles do the work where the tensors lie.
#include "kernels/common/elementwise.h"

#include <inttypes.h>
#include <string.h>

const ts_parameter elementwise_mapping[] = {
    {"r", TS_INTEGER, "Tiles that share the work", .style = "stream", .minimum = 1,
     .maximum = 1024},
    {"chunk", TS_INTEGER, "Elements that a PE works on at once", .style = "blocked", .minimum = 1,
     .maximum = 1 << 20},
    {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
     .style = "blocked", .minimum = 1, .maximum = 2},
    {0},
};

typedef struct {
    const Elementwise *work;
    int64_t height, width; // of a tile
    ts_span bands;         // of its group: rows of tiles
    ts_span tiles;         // its own, among those of the group
    int64_t buffers;
    ts_buffer *operands[2][2], *results[2];
} Worker;

typedef struct {
    ts_span rows, columns;
    ts_span filled; // the columns that have an operand, counted from the tile's first
} Tile;

// Words of a buffer: `rows` of `columns` elements, `pitch` and `step` words apart.
typedef struct {
    ts_buffer *buffer;
    int64_t offset, parts, rows, pitch, columns, step;
} Patch;

static int64_t bands_per_run(const Worker *worker) {
    return ts_divide_up(worker->work->run, worker->height);
}

static Tile tile_of(const Worker *worker, int64_t index) {
    const Elementwise *work = worker->work;
    int64_t number = worker->tiles.first + index;
    int64_t band = worker->bands.first + number % worker->bands.count;
    Tile tile = {ts_piece(work->run, worker->height, band % bands_per_run(worker)),
                 ts_piece(work->columns, worker->width, number / worker->bands.count),
                 {0}};
    tile.rows.first += band / bands_per_run(worker) * work->run;
    const Operand *first = &work->operands[0];
    int64_t start = first->first + tile.columns.first * first->step;
    int64_t end = ts_divide_up(ts_larger(first->columns - start, 0), first->step);
    tile.filled.first = ts_smaller(ts_larger(-start, 0), tile.columns.count);
    tile.filled.count = ts_smaller(end, tile.columns.count) - tile.filled.first;
    return tile;
}

static Patch operand_patch(const Operand *operand, Tile tile) {
    int64_t row = tile.rows.first, row_words = operand->columns * operand->parts;
    bool repeats =
        operand->rows && tile.rows.count > 1 && operand->rows[row] == operand->rows[row + 1];
    int64_t column = operand->first + (tile.columns.first + tile.filled.first) * operand->step;
    return (Patch){operand->buffer,
                   (operand->rows ? operand->rows[row] : row) * row_words + column * operand->parts,
                   operand->parts,
                   tile.rows.count,
                   repeats ? 0 : row_words,
                   tile.filled.count,
                   operand->step * operand->parts};
}

static Patch output_patch(const Elementwise *work, Tile tile) {
    return (Patch){work->output,
                   (tile.rows.first * work->columns + tile.columns.first) * work->parts,
                   work->parts,
                   tile.rows.count,
                   work->columns * work->parts,
                   tile.columns.count,
                   work->parts};
}

// The same elements, close together in a local buffer.
static Patch packed(Patch patch, ts_buffer *buffer) {
    int64_t columns = patch.step ? patch.columns : 1;
    return (Patch){buffer,
                   0,
                   patch.parts,
                   patch.rows,
                   patch.pitch ? columns * patch.parts : 0,
                   patch.columns,
                   patch.step ? patch.parts : 0};
}

// Each word once, for a copy.
static ts_view words_of(Patch patch) {
    ts_view element = ts_range(patch.buffer, patch.offset, patch.parts);
    return ts_repeat(ts_repeat(element, patch.step ? patch.columns : 1, patch.step),
                     patch.pitch ? patch.rows : 1, patch.pitch);
}

static Elements elements_of(Patch patch) {
    ts_view row = ts_strided(patch.buffer, patch.offset, patch.columns, patch.step);
    ts_view real = ts_repeat(row, patch.rows, patch.pitch);
    return (Elements){{real, ts_shifted(real, 1)}};
}

static Patch columns_of(Patch patch, int64_t first, int64_t count) {
    patch.offset += first * patch.step;
    patch.columns = count;
    return patch;
}

static void clear(ts_task *task, Patch patch) {
    if (patch.columns)
        TS_APPLY(task, patch.rows * patch.columns * patch.parts, TS_MOVE, ts_in(words_of(patch)),
                 ts_each((ts_word){0}));
}

static void compute(ts_task *task, const Elementwise *work, Tile tile, Patch result,
                    const Patch *operands) {
    int64_t end = tile.filled.first + tile.filled.count;
    clear(task, columns_of(result, 0, tile.filled.first));
    clear(task, columns_of(result, end, tile.columns.count - end));
    Elements elements[2];
    for (int i = 0; i < work->operand_count; i++)
        elements[i] = elements_of(operands[i]);
    if (tile.filled.count)
        work->compute(task, work, tile.rows.count * tile.filled.count,
                      elements_of(columns_of(result, tile.filled.first, tile.filled.count)),
                      elements);
}

static void work_in_place(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Elementwise *work = worker->work;
    for (int64_t index = 0; index < worker->tiles.count; index++) {
        Tile tile = tile_of(worker, index);
        Patch operands[2];
        for (int i = 0; i < work->operand_count; i++)
            operands[i] = operand_patch(&work->operands[i], tile);
        compute(task, work, tile, output_patch(work, tile), operands);
    }
}

// What a PE holds of one operand.
typedef struct {
    Patch source, copies[2]; // the last that it fetched; and its copy, by the tile's slot
    ts_dma gets[2];
    int64_t fetches;
} Holding;

static void fetch(ts_task *task, const Worker *worker, int64_t index, Holding *holdings) {
    Tile tile = tile_of(worker, index);
    for (int i = 0; tile.filled.count && i < worker->work->operand_count; i++) {
        Holding *held = &holdings[i];
        Patch source = operand_patch(&worker->work->operands[i], tile);
        bool is_new = memcmp(&source, &held->source, sizeof source) != 0;
        held->fetches += is_new;
        held->source = source;
        Patch copy = packed(source, worker->operands[i][held->fetches % worker->buffers]);
        held->copies[index % worker->buffers] = copy;
        if (is_new)
            held->gets[index % worker->buffers] =
                ts_dma_start(task, words_of(copy), words_of(source));
    }
}

static void work_on_copies(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Elementwise *work = worker->work;
    Holding holdings[2] = {0};
    ts_dma puts[2] = {{0}};
    for (int64_t index = 0, fetched = 0; index < worker->tiles.count; index++) {
        while (fetched < ts_smaller(index + worker->buffers, worker->tiles.count))
            fetch(task, worker, fetched++, holdings);
        int64_t slot = index % worker->buffers;
        Patch operands[2];
        for (int i = 0; i < work->operand_count; i++) {
            ts_dma_wait(task, holdings[i].gets[slot]);
            operands[i] = holdings[i].copies[slot];
        }
        ts_dma_wait(task, puts[slot]);
        Tile tile = tile_of(worker, index);
        Patch target = output_patch(work, tile), result = packed(target, worker->results[slot]);
        compute(task, work, tile, result, operands);
        puts[slot] = ts_dma_start(task, words_of(target), words_of(result));
    }
}

// A worker that has all the tiles.
static Worker whole_of(ts_plan *plan, Elementwise work, int64_t chunk) {
    Elementwise *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = work;
    int64_t pieces = ts_divide_up(work.columns, chunk);
    Worker whole = {kept, .height = ts_smaller(ts_larger(chunk / work.columns, 1), work.run),
                    .width = ts_divide_up(work.columns, pieces)};
    whole.bands.count = work.rows / work.run * bands_per_run(&whole);
    whole.tiles.count = whole.bands.count * ts_divide_up(work.columns, whole.width);
    return whole;
}

static void add_worker(ts_plan *plan, Worker def, int64_t cluster, int64_t pe) {
    const Elementwise *work = def.work;
    Worker *worker = ts_host_memory(plan, 1, sizeof *worker);
    *worker = def;
    ts_task *task =
        ts_task_new(plan, (ts_task_def){work_on_copies, worker, .place = ts_in_cluster(cluster)},
                    "worker_%" PRId64 "_%" PRId64, cluster, pe);
    int64_t elements = worker->height * worker->width;
    for (int64_t slot = 0; slot < worker->buffers; slot++) {
        for (int i = 0; i < work->operand_count; i++)
            worker->operands[i][slot] =
                ts_local_new(plan, task, "operand", elements * work->operands[i].parts);
        worker->results[slot] = ts_local_new(plan, task, "result", elements * work->parts);
    }
}

void elementwise_plan_blocked(ts_plan *plan, Elementwise work) {
    // Enough tiles for each PE to hide most transfers, unless they would be too short to be worth
    // their set-up.
    enum { MOST = 1024, LEAST = 128, TILES_PER_PE = 8, ALIGNMENT = 8, BANDS_PER_CLUSTER = 8 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers"), parts = work.parts, chunk = MOST;
    for (int i = 0; i < work.operand_count; i++)
        parts += work.operands[i].parts;
    while ((chunk > LEAST && work.rows * work.columns < chunk * TILES_PER_PE * machine->tiles) ||
           (chunk > 1 && machine->pes_per_cluster * buffers * parts * (chunk + ALIGNMENT) >
                             machine->scratchpad_words))
        chunk /= 2;
    Worker whole = whole_of(plan, work, ts_choose(plan, "mapping.chunk", chunk));
    whole.buffers = buffers;
    int64_t pieces = whole.tiles.count / whole.bands.count;
    for (int64_t cluster = 0; cluster < machine->clusters; cluster++) {
        Worker worker = whole;
        ts_span tiles = ts_share(whole.tiles.count, machine->clusters, cluster);
        if (whole.bands.count >= BANDS_PER_CLUSTER * machine->clusters) {
            worker.bands = ts_share(whole.bands.count, machine->clusters, cluster);
            tiles = (ts_span){0, worker.bands.count * pieces};
        }
        for (int64_t pe = 0; pe < ts_smaller(machine->pes_per_cluster, tiles.count); pe++) {
            worker.tiles = ts_within(tiles, ts_share(tiles.count, machine->pes_per_cluster, pe));
            add_worker(plan, worker, cluster, pe);
        }
    }
}

void elementwise_plan_stream(ts_plan *plan, Elementwise work) {
    int64_t count = ts_choose(plan, "mapping.r", ts_smaller(8, ts_machine_of(plan)->tiles));
    Worker whole = whole_of(plan, work, ts_divide_up(work.rows * work.columns, 4 * count));
    Worker *workers = ts_host_memory(plan, count, sizeof *workers);
    for (int64_t i = 0; i < ts_smaller(count, whole.tiles.count); i++) {
        workers[i] = whole;
        workers[i].tiles = ts_share(whole.tiles.count, count, i);
        ts_task_new(plan, (ts_task_def){work_in_place, &workers[i], .role = TS_MEMORY},
                    "worker_%" PRId64, i);
    }
}
