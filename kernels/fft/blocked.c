// The data-parallel FFT. Each cluster takes a run of strips, and all its PEs share the butterflies
// of every pass over a strip.
//
// A strip holds whole transforms if they fit. If not, the data makes several trips through the
// scratchpads, each of which is one stage of a transform with a large radix. A strip is then some
// neighbouring butterflies of that stage, and is twisted by the stage's twiddles before it leaves.
#include "kernels/fft/fft.h"
#include "kernels/fft/passes.h"
#include "models/include/driver.h"

#include <inttypes.h>

// So many points fill a burst of DDR.
enum { LEAST_WIDTH = 8 };

// A strip is `rows` x `length` x `width` points, and is transformed along its length.
typedef struct {
    int64_t rows, length, width;
    int64_t done; // the product of the earlier trips' lengths
    int64_t strips;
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

typedef struct {
    const Schedule *schedule;
    int64_t index;
    ts_buffer *fine;
} Cluster;

// A cluster's part in a trip: the context of a strip loop.
typedef struct {
    const Cluster *cluster;
    const Trip *trip;
    int64_t n, batch;
} ClusterTrip;

// A transform is taken as a matrix with a butterfly in each column. A strip has `width` columns of
// some transforms.
static ts_region butterflies_of(const ClusterTrip *part, int64_t number) {
    const Trip *trip = part->trip;
    int64_t columns = part->n / trip->length, across = columns / trip->width;
    return (ts_region){ts_piece(part->batch, trip->rows, number / across),
                       {number % across * trip->width, trip->width}};
}

static ts_region points_needed(const ts_strip *strip) {
    const ClusterTrip *part = strip->context;
    ts_region butterflies = butterflies_of(part, strip->number);
    int64_t length = part->trip->length;
    return (ts_region){{butterflies.rows.first * length, butterflies.rows.count * length},
                       butterflies.columns};
}

// The first trip writes each butterfly as a row. A later one writes it as a column, in rows that
// are `done` long.
static ts_region results_of(const void *context, int64_t number) {
    const ClusterTrip *part = context;
    const Trip *trip = part->trip;
    ts_region butterflies = butterflies_of(part, number);
    int64_t first = butterflies.rows.first * (part->n / trip->length) + butterflies.columns.first;
    if (trip->done == 1)
        return (ts_region){{first, butterflies.rows.count * trip->width}, {0, trip->length}};
    return (ts_region){{first / trip->done * trip->length, butterflies.rows.count * trip->length},
                       {first % trip->done, trip->width}};
}

static ts_region twist_needed(const ts_strip *strip) {
    const ClusterTrip *part = strip->context;
    const Trip *trip = part->trip;
    int64_t group = butterflies_of(part, strip->number).columns.first / trip->done;
    return (ts_region){{trip->fine ? group / trip->width : group, 1}, {0, trip->length}};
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

static void fetch_tables(ts_task *task, const ts_strip *strip) {
    const ClusterTrip *part = strip->context;
    if (strip->member > 0)
        return;
    fetch_twiddles(task, part->cluster, part->trip->twiddles);
    fetch_table(task, part->cluster->fine, part->trip->fine);
    ts_dma_fence(task);
}

// The passes go to and fro between the strip's two rooms.
static void transform(ts_task *task, ts_strip *strip) {
    const ClusterTrip *part = strip->context;
    const Cluster *cluster = part->cluster;
    const Schedule *schedule = cluster->schedule;
    const Trip *trip = part->trip;
    Rows input = {strip->inputs[0].buffer, .pitch = 2 * trip->length * trip->width};
    Rows output = {strip->output.buffer, .pitch = input.pitch};
    Pass pass = {task,           &schedule->fft, strip->member, strip->members,
                 strip->barrier, input,          output};
    Transforms transforms = {
        .rows = butterflies_of(part, strip->number).rows.count,
        .length = trip->length,
        .width = trip->width,
        .radix = schedule->radix,
        .done = trip->done,
        .twiddles = schedule->twiddles[cluster->index],
    };
    fft_transform(&pass, &transforms, input);
    if (trip->coarse) {
        fft_next_pass(&pass, pass.from);
        fft_pass_twist(&pass, trip->length, trip->width, strip->inputs[1].buffer,
                       trip->fine ? cluster->fine : NULL);
    }
    // A transform of one point takes no pass.
    strip->output.buffer = trip->length > 1 ? pass.to.buffer : input.buffer;
}

static void make_trips(ts_task *task, const ts_member *member) {
    const Schedule *schedule = ((const ClusterTrip *)member->context)->cluster->schedule;
    for (int i = 0; i < schedule->trip_count; i++) {
        if (i > 0 && member->index == 0)
            ts_barrier_wait(task, schedule->leaders);
        ts_run_strips(task, member, i);
    }
}

// Element (i, j) is the root of unity of that order to the power i j.
static ts_buffer *twist_table(ts_plan *plan, const Fft *fft, int64_t rows, int64_t columns,
                              int64_t order) {
    double *words = ts_host_memory(plan, 2 * rows * columns, sizeof *words);
    for (int64_t i = 0; i < rows * columns; i++)
        fft_root(&words[2 * i], fft->one, i / columns * (i % columns), order);
    return ts_table_new_of(plan, "twist", fft->type, words, 2 * rows * columns);
}

static void plan_trips(ts_plan *plan, Schedule *schedule, int64_t chunk) {
    const Fft *fft = &schedule->fft;
    int bits = fft_bits(fft->n), most_bits = fft_bits(ts_larger(chunk / LEAST_WIDTH, 2));
    int count = schedule->trip_count = fft->n <= chunk ? 1 : (int)ts_divide_up(bits, most_bits);
    ts_buffer *between =
        count > 1 ? ts_global_new_of(plan, "between", fft->type, 2 * fft->n * fft->batch) : NULL;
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
                       .twiddles = fft_twiddles_new(plan, fft, length, schedule->radix)};
        trip->strips = ts_divide_up(fft->batch, trip->rows) * (columns / trip->width);
        if (i + 1 == count)
            break;
        int64_t order = fft->n / (i ? done : trip->width);
        trip->coarse = twist_table(plan, fft, order / length, length, order);
        trip->fine = i ? NULL : twist_table(plan, fft, length, trip->width, fft->n);
    }
}

static ts_patch as_matrix(ts_buffer *buffer, int64_t columns) {
    return ts_dense(buffer, buffer ? ts_buffer_words(buffer) / (2 * columns) : 0, columns, 2);
}

static ts_strip_loop loop_of(const ClusterTrip *part) {
    const Schedule *schedule = part->cluster->schedule;
    const Trip *trip = part->trip;
    ts_strip_loop loop = {
        .context = part,
        .inputs = {{"points", as_matrix(trip->from, part->n / trip->length),
                    .needs = points_needed},
                   {"coarse twist", as_matrix(trip->coarse, trip->length), .needs = twist_needed}},
        .output = {"points", as_matrix(trip->to, trip->done == 1 ? trip->length : trip->done),
                   TS_EITHER_ROOM},
        .region = results_of,
        .strips = ts_share(trip->strips, schedule->clusters, part->cluster->index),
        .prepare = fetch_tables,
        .compute = transform,
    };
    // Whole transforms need just their own rows.
    if (schedule->trip_count == 1)
        loop.inputs[0] = (ts_strip_input){"points", .whole = as_matrix(trip->from, part->n)};
    return loop;
}

static void plan_cluster(ts_plan *plan, const Schedule *schedule, int64_t index) {
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    *cluster = (Cluster){schedule, .index = index};
    ClusterTrip *parts = ts_host_memory(plan, schedule->trip_count, sizeof *parts);
    ts_strip_loop loops[FFT_MAX_BITS];
    for (int i = 0; i < schedule->trip_count; i++) {
        parts[i] =
            (ClusterTrip){cluster, &schedule->trips[i], schedule->fft.n, schedule->fft.batch};
        loops[i] = loop_of(&parts[i]);
    }
    ts_team_def def = {loops, schedule->trip_count, index, schedule->buffers, make_trips};
    ts_task *leader =
        ts_team_task(ts_team_new(plan, def, schedule->members, "worker_%" PRId64, index), 0);
    ts_barrier_join(schedule->leaders, leader);

    // No later trip is longer than the first.
    const Trip *first = schedule->trips;
    ts_number_type type = schedule->fft.type;
    schedule->twiddles[index] = ts_local_new_of(plan, leader, "twiddles", type, 2 * first->length);
    if (first->fine)
        cluster->fine =
            ts_local_new_of(plan, leader, "fine twist", type, ts_buffer_words(first->fine));
}

// Where there is room for it.
static int64_t best_chunk(ts_plan *plan, const Fft *fft) {
    // With this many strips, little of a cluster's time goes on its first get and its last put.
    enum { STRIPS_EACH = 8, LEAST_FOR_A_PE = 64, MOST = 32768 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t least = fft_round_down(LEAST_FOR_A_PE * machine->pes_per_cluster);
    int64_t share = fft_round_down(fft->n * fft->batch / (machine->clusters * STRIPS_EACH));
    int64_t chunk = ts_smaller(ts_larger(share, least), MOST);
    // A second trip pays only where long transforms would leave most clusters idle.
    if (fft->n <= 4 * least || 2 * fft->batch > machine->clusters)
        chunk = ts_larger(chunk, fft->n);
    // A third never does.
    int64_t side = INT64_C(1) << ts_divide_up(fft_bits(fft->n), 2);
    chunk = ts_larger(chunk, LEAST_WIDTH * side);
    // With two, a strip's rows are runs in DDR, which must be long enough for its banks.
    if (fft->n > chunk)
        chunk = ts_larger(chunk,
                          fft_round_down(side * ts_ddr_run_numbers(plan, fft->type, 2 * side) / 2));
    return chunk;
}

static int64_t largest_chunk(const ts_machine *machine, const Fft *fft, int64_t buffers) {
    enum { ALIGNMENT_WORDS = 72 };
    // The tables take less than 3 numbers for each point.
    int64_t fitting =
        (machine->scratchpad_words - ALIGNMENT_WORDS) / ts_words_of(fft->type, 4 * buffers + 3);
    return ts_larger(fft_round_down(fitting), 2);
}

void fft_plan_blocked(ts_plan *plan) {
    // A smaller share of a pass is not worth a PE.
    enum { LEAST_POINTS = 16 };
    // In so small a strip, barriers take much of a pass, and fewer passes pay.
    enum { SMALL_CHUNK = 1024 };
    const ts_machine *machine = ts_machine_of(plan);
    Schedule *schedule = ts_host_memory(plan, 1, sizeof *schedule);
    *schedule = (Schedule){fft_of(plan), .buffers = ts_integer(plan, "mapping.buffers"),
                           .leaders = ts_barrier_new(plan, "leaders")};
    int64_t best = ts_given_or(plan, "mapping.chunk", best_chunk(plan, &schedule->fft));
    int64_t largest = largest_chunk(machine, &schedule->fft, schedule->buffers);
    int64_t chunk = ts_choose(plan, "mapping.chunk", ts_smaller(best, largest));
    // The radix sets the rounding, so it does not follow the room that hand-overs leave.
    schedule->radix = ts_choose(plan, "mapping.radix", best <= SMALL_CHUNK ? 8 : 4);
    plan_trips(plan, schedule, chunk);
    int64_t points = 0, strips = 0;
    for (const Trip *trip = schedule->trips; trip < schedule->trips + schedule->trip_count;
         trip++) {
        points = ts_larger(points, trip->rows * trip->length * trip->width);
        strips = ts_larger(strips, trip->strips);
    }
    schedule->clusters = ts_smaller(machine->clusters, strips);
    schedule->members = ts_smaller(machine->pes_per_cluster, ts_divide_up(points, LEAST_POINTS));
    schedule->twiddles = ts_host_memory(plan, schedule->clusters, sizeof(ts_buffer *));
    for (int64_t i = 0; i < schedule->clusters; i++)
        plan_cluster(plan, schedule, i);
    ts_metric(plan, "trips", schedule->trip_count);
    if (schedule->trip_count == 1)
        fft_offer_fusion(plan, schedule->radix, schedule->trips[0].twiddles);
    else
        ts_decline_fusion(plan,
                          "it needs its last axis whole, of %" PRId64
                          " points, but a cluster takes %" PRId64 " at once (mapping.chunk)",
                          schedule->fft.n, chunk);
}
