// The data-parallel FFT. Each cluster takes a run of tiles. A cluster's first PE fetches each tile
// and puts it back, and all its PEs share the butterflies of every pass.
//
// A tile holds whole transforms if they fit. If not, the data makes several trips through the
// scratchpads, each of which is one stage of a transform with a large radix. A tile is then some
// neighbouring butterflies of that stage, and is twisted by the stage's twiddles before it leaves.
#include "kernels/fft/fft.h"
#include "kernels/fft/passes.h"

#include <inttypes.h>

// So many points fill a burst of DDR.
enum { LEAST_WIDTH = 8 };

// A tile is `rows` x `length` x `width` points, and is transformed along its length.
typedef struct {
    int64_t rows, length, width;
    int64_t done; // the product of the earlier trips' lengths
    int64_t tiles;
    ts_buffer *from, *to;
    ts_buffer *twiddles;
    ts_buffer *coarse, *fine; // the two factors of the twist; the last trip has none
} Trip;

typedef struct {
    Fft fft;
    int64_t radix, buffers, clusters, members;
    int trip_count;
    Trip trips[FFT_MAX_BITS];
    ts_barrier *leaders;
    ts_buffer **twiddles; // each cluster's
} Schedule;

// The passes over a tile go to and fro between two buffers.
typedef struct {
    ts_buffer *pair[2], *coarse;
} Slot;

typedef struct {
    const Schedule *schedule;
    int64_t index;
    Slot slots[2];
    ts_buffer *fine;
    ts_barrier *barrier;
} Cluster;

typedef struct {
    const Cluster *cluster;
    int64_t member;
} Worker;

typedef struct {
    int64_t rows;
    ts_view from, to, coarse;
} Tile;

typedef struct {
    ts_dma get, get_coarse, put;
} Copies;

static Tile tile_of(const Fft *fft, const Trip *trip, int64_t number) {
    int64_t length = trip->length, width = trip->width, columns = fft->n / length;
    ts_span rows = ts_piece(fft->batch, trip->rows, number / (columns / width));
    int64_t start = rows.first * fft->n, column = number * width % columns;
    int64_t p = column / trip->done, q = column % trip->done;
    int64_t target = 2 * (start + q + p * trip->done * length), height = rows.count * length;
    return (Tile){rows.count,
                  ts_matrix(trip->from, 2 * (start + column), height, 2 * width, 2 * columns),
                  trip->done == 1 ? ts_range(trip->to, target, 2 * height * width)
                                  : ts_matrix(trip->to, target, height, 2 * width, 2 * trip->done),
                  ts_range(trip->coarse, 2 * length * (trip->fine ? p / width : p), 2 * length)};
}

static ts_view local_view(const Trip *trip, const Tile *tile, ts_buffer *buffer) {
    return ts_range(buffer, 0, 2 * tile->rows * trip->length * trip->width);
}

static void fetch(ts_task *task, const Fft *fft, const Trip *trip, int64_t number, const Slot *slot,
                  Copies *copies) {
    Tile tile = tile_of(fft, trip, number);
    copies->get = ts_dma_start(task, local_view(trip, &tile, slot->pair[0]), tile.from);
    if (trip->coarse)
        copies->get_coarse =
            ts_dma_start(task, ts_range(slot->coarse, 0, 2 * trip->length), tile.coarse);
}

static void fetch_table(ts_task *task, ts_buffer *local, ts_buffer *table) {
    int64_t words = table ? ts_buffer_words(table) : 0;
    if (words)
        ts_copy(task, ts_range(local, 0, words), ts_range(table, 0, words));
}

// The table is as long as a transform. So each cluster takes only its share from DDR, and the rest
// from the others.
static void fetch_twiddles(ts_task *task, const Cluster *cluster, ts_buffer *table) {
    enum { LEAST_SHARED_WORDS = 1024 };
    const Schedule *schedule = cluster->schedule;
    ts_buffer *local = schedule->twiddles[cluster->index];
    int64_t words = ts_buffer_words(table), count = schedule->clusters;
    if (words < LEAST_SHARED_WORDS || count == 1) {
        fetch_table(task, local, table);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t owner = (cluster->index + i) % count;
        ts_span share = ts_share(words, count, owner);
        ts_dma copy =
            ts_dma_start(task, ts_range(local, share.first, share.count),
                         ts_range(i ? schedule->twiddles[owner] : table, share.first, share.count));
        if (i == 0) {
            ts_dma_wait(task, copy);
            ts_barrier_wait(task, schedule->leaders);
        }
    }
}

static void end_pass(const Cluster *cluster, Pass *pass) {
    ts_barrier_wait(pass->task, cluster->barrier);
    ts_buffer *written = pass->to;
    pass->to = pass->from;
    pass->from = written;
}

// Leaves the result in the second of the slot's pair, and the first free.
static void transform(ts_task *task, const Worker *worker, const Trip *trip, int64_t rows,
                      Slot *slot) {
    const Cluster *cluster = worker->cluster;
    const Schedule *schedule = cluster->schedule;
    const Fft *fft = &schedule->fft;
    Pass pass = {task,         worker->member, schedule->members,
                 fft->inverse, slot->pair[0],  slot->pair[1]};
    Butterflies shape = {.inner = trip->width,
                         .outer = trip->length,
                         .rows = rows,
                         .twiddles = schedule->twiddles[cluster->index],
                         .scale = fft->inverse && !trip->coarse ? 1 / (float)fft->n : 1};
    while (shape.outer > 1) {
        shape.radix = ts_smaller(schedule->radix, shape.outer);
        shape.outer /= shape.radix;
        fft_pass_butterflies(&pass, &shape);
        end_pass(cluster, &pass);
        shape.inner *= shape.radix;
        shape.first_twiddle += (shape.radix - 1) * shape.outer;
    }
    if (trip->coarse) {
        fft_pass_twist(&pass, trip->length, trip->width, slot->coarse,
                       trip->fine ? cluster->fine : NULL);
        end_pass(cluster, &pass);
    }
    *slot = (Slot){{pass.to, pass.from}, slot->coarse};
}

static void make_trip(ts_task *task, const Worker *worker, const Trip *trip) {
    const Cluster *cluster = worker->cluster;
    const Schedule *schedule = cluster->schedule;
    const Fft *fft = &schedule->fft;
    ts_span tiles = ts_share(trip->tiles, schedule->clusters, cluster->index);
    int64_t end = tiles.first + tiles.count, buffers = schedule->buffers;
    bool leads = worker->member == 0;
    Slot slots[2] = {cluster->slots[0], cluster->slots[1]};
    Copies copies[2] = {0};
    if (leads) {
        if (tiles.count)
            fetch(task, fft, trip, tiles.first, &slots[0], &copies[0]);
        fetch_twiddles(task, cluster, trip->twiddles);
        fetch_table(task, cluster->fine, trip->fine);
        // Until the first tile is in, the second would only take DDR's time from it.
        ts_dma_fence(task);
        if (buffers == 2 && tiles.count > 1)
            fetch(task, fft, trip, tiles.first + 1, &slots[1], &copies[1]);
    }
    for (int64_t number = tiles.first; number < end; number++) {
        Slot *slot = &slots[(number - tiles.first) % buffers];
        Copies *mine = &copies[slot - slots];
        Tile tile = tile_of(fft, trip, number);
        ts_dma_wait(task, mine->get);
        ts_dma_wait(task, mine->get_coarse);
        ts_dma_wait(task, mine->put);
        ts_barrier_wait(task, cluster->barrier);
        transform(task, worker, trip, tile.rows, slot);
        if (!leads)
            continue;
        mine->put = ts_dma_start(task, tile.to, local_view(trip, &tile, slot->pair[1]));
        if (number + buffers < end)
            fetch(task, fft, trip, number + buffers, slot, mine);
    }
    ts_dma_fence(task);
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Schedule *schedule = worker->cluster->schedule;
    for (int i = 0; i < schedule->trip_count; i++) {
        if (i > 0 && worker->member == 0)
            ts_barrier_wait(task, schedule->leaders);
        make_trip(task, worker, &schedule->trips[i]);
    }
}

// Those of each pass in turn, as Butterflies wants them.
static ts_buffer *twiddle_table(ts_plan *plan, int64_t length, int64_t radix) {
    float *words = ts_host_memory(plan, 2 * length, sizeof *words), *next = words;
    for (; length > radix; length /= radix)
        for (int64_t k = 1; k < radix; k++)
            for (int64_t p = 0; p < length / radix; p++, next += 2)
                fft_root(next, p * k, length);
    return ts_table_new(plan, "twiddles", words, next - words);
}

// Element (i, j) is the root of unity of that order to the power i j.
static ts_buffer *twist_table(ts_plan *plan, int64_t rows, int64_t columns, int64_t order) {
    float *words = ts_host_memory(plan, 2 * rows * columns, sizeof *words);
    for (int64_t i = 0; i < rows * columns; i++)
        fft_root(&words[2 * i], i / columns * (i % columns), order);
    return ts_table_new(plan, "twist", words, 2 * rows * columns);
}

static void plan_trips(ts_plan *plan, Schedule *schedule, int64_t chunk) {
    const Fft *fft = &schedule->fft;
    int bits = fft_bits(fft->n), most_bits = fft_bits(ts_larger(chunk / LEAST_WIDTH, 2));
    int count = schedule->trip_count = fft->n <= chunk ? 1 : (int)ts_divide_up(bits, most_bits);
    ts_buffer *between = count > 1 ? ts_global_new(plan, "between", 2 * fft->n * fft->batch) : NULL;
    for (int i = 0; i < count; i++) {
        Trip *trip = &schedule->trips[i];
        ts_span share = ts_share(bits, count, i);
        int64_t length = INT64_C(1) << share.count, done = INT64_C(1) << share.first;
        int64_t columns = fft->n / length;
        *trip = (Trip){ts_smaller(ts_larger(chunk / fft->n, 1), fft->batch),
                       length,
                       ts_smaller(fft_round_down(chunk / length), i ? done : columns),
                       done,
                       .from = i ? trip[-1].to : fft->x,
                       .to = (count - i) % 2 ? fft->y : between,
                       .twiddles = twiddle_table(plan, length, schedule->radix)};
        trip->tiles = ts_divide_up(fft->batch, trip->rows) * (columns / trip->width);
        if (i + 1 == count)
            break;
        int64_t order = fft->n / (i ? done : trip->width);
        trip->coarse = twist_table(plan, order / length, length, order);
        trip->fine = i ? NULL : twist_table(plan, length, trip->width, fft->n);
    }
}

static void plan_cluster(ts_plan *plan, const Schedule *schedule, int64_t index, int64_t points) {
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    *cluster = (Cluster){schedule, index, .barrier = ts_barrier_new(plan, "pass")};
    Worker *workers = ts_host_memory(plan, schedule->members, sizeof *workers);
    ts_task *leader = NULL;
    for (int64_t i = 0; i < schedule->members; i++) {
        workers[i] = (Worker){cluster, i};
        ts_task *task =
            ts_task_new(plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(index)},
                        "worker_%" PRId64 "_%" PRId64, index, i);
        ts_barrier_join(cluster->barrier, task);
        leader = i ? leader : task;
    }
    ts_barrier_join(schedule->leaders, leader);
    // No later trip is longer than the first.
    const Trip *first = schedule->trips;
    schedule->twiddles[index] = ts_local_new(plan, leader, "twiddles", 2 * first->length);
    if (first->fine)
        cluster->fine = ts_local_new(plan, leader, "fine twist", ts_buffer_words(first->fine));
    for (Slot *slot = cluster->slots; slot < cluster->slots + schedule->buffers; slot++) {
        for (int i = 0; i < 2; i++)
            slot->pair[i] = ts_local_new(plan, leader, "tile", 2 * points);
        if (first->coarse)
            slot->coarse = ts_local_new(plan, leader, "coarse twist", 2 * first->length);
    }
}

static int64_t default_chunk(const ts_machine *machine, const Fft *fft, int64_t buffers) {
    // With this many tiles, little of a cluster's time goes on its first get and its last put.
    enum { TILES_EACH = 8, LEAST_FOR_A_PE = 64, MOST = 32768, ALIGNMENT_WORDS = 72 };
    int64_t least = fft_round_down(LEAST_FOR_A_PE * machine->pes_per_cluster);
    int64_t share = fft_round_down(fft->n * fft->batch / (machine->clusters * TILES_EACH));
    int64_t chunk = ts_smaller(ts_larger(share, least), MOST);
    // A second trip pays only where long transforms would leave most clusters idle.
    if (fft->n <= 4 * least || 2 * fft->batch > machine->clusters)
        chunk = ts_larger(chunk, fft->n);
    // A third never does.
    chunk = ts_larger(chunk, (int64_t)LEAST_WIDTH << ts_divide_up(fft_bits(fft->n), 2));
    // The tables take less than 3 words for each point.
    int64_t fitting = (machine->scratchpad_words - ALIGNMENT_WORDS) / (4 * buffers + 3);
    return ts_larger(ts_smaller(chunk, fft_round_down(fitting)), 2);
}

void fft_plan_blocked(ts_plan *plan) {
    // A smaller share of a pass is not worth a PE.
    enum { LEAST_POINTS = 16 };
    // In so small a tile, barriers take much of a pass, and fewer passes pay.
    enum { SMALL_CHUNK = 1024 };
    const ts_machine *machine = ts_machine_of(plan);
    Schedule *schedule = ts_host_memory(plan, 1, sizeof *schedule);
    *schedule = (Schedule){fft_of(plan), .buffers = ts_integer(plan, "mapping.buffers"),
                           .leaders = ts_barrier_new(plan, "leaders")};
    int64_t chunk =
        ts_choose(plan, "mapping.chunk", default_chunk(machine, &schedule->fft, schedule->buffers));
    schedule->radix = ts_choose(plan, "mapping.radix", chunk <= SMALL_CHUNK ? 8 : 4);
    plan_trips(plan, schedule, chunk);
    int64_t points = 0, tiles = 0;
    for (const Trip *trip = schedule->trips; trip < schedule->trips + schedule->trip_count;
         trip++) {
        points = ts_larger(points, trip->rows * trip->length * trip->width);
        tiles = ts_larger(tiles, trip->tiles);
    }
    schedule->clusters = ts_smaller(machine->clusters, tiles);
    schedule->members = ts_smaller(machine->pes_per_cluster, ts_divide_up(points, LEAST_POINTS));
    schedule->twiddles = ts_host_memory(plan, schedule->clusters, sizeof(ts_buffer *));
    for (int64_t i = 0; i < schedule->clusters; i++)
        plan_cluster(plan, schedule, i, points);
    ts_metric(plan, "trips", schedule->trip_count);
}
