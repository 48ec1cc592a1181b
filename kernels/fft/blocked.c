// The data-parallel FFT. In each trip, each cluster takes a run of strips, and all its PEs share
// every pass over a strip.
#include "kernels/common/given_keys.h"
#include "kernels/fft/chunk.h"
#include "kernels/fft/trip.h"
#include "models/include/driver.h"

#include <inttypes.h>

typedef struct {
    Trips trips;
    int64_t buffers, clusters, members;
    int64_t table_numbers, fine_numbers; // the most that a trip has
    ts_barrier *leaders;
    ts_buffer **twiddles; // each cluster's
} Schedule;

struct Cluster {
    const Schedule *schedule;
    int64_t index;
};

static void fetch_table(ts_task *task, ts_buffer *local, ts_buffer *table) {
    int64_t words = table ? ts_buffer_words(table) : 0;
    if (words)
        ts_copy(task, ts_range(local, 0, words), ts_range(table, 0, words));
}

static bool shares_table(const Schedule *schedule, const ts_buffer *table) {
    enum { LEAST_SHARED_WORDS = 1024 };
    return ts_buffer_words(table) >= LEAST_SHARED_WORDS && schedule->clusters > 1;
}

// The table is as long as a transform. So each cluster takes only its share from DDR, and the rest
// from the others.
static void fetch_shared_table(ts_task *task, const Cluster *cluster, ts_buffer *table) {
    const Schedule *schedule = cluster->schedule;
    ts_buffer *local = schedule->twiddles[cluster->index];
    int64_t words = ts_buffer_words(table), count = schedule->clusters;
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
    const Trip *trip = strip->context;
    if (strip->member > 0 || !trip->passes)
        return;
    bool has_strips = trip->cluster->index < trip->loop.strips.count;
    if (shares_table(trip->cluster->schedule, trip->passes->table))
        fetch_shared_table(task, trip->cluster, trip->passes->table);
    else if (has_strips)
        fetch_table(task, trip->local_table, trip->passes->table);
    if (has_strips)
        fetch_table(task, trip->local_fine, trip->fine);
    ts_dma_fence(task);
}

static void make_trips(ts_task *task, const ts_member *member) {
    const Schedule *schedule = ((const Trip *)member->context)->cluster->schedule;
    for (int i = 0; i < schedule->trips.count; i++) {
        if (i > 0 && member->index == 0)
            ts_barrier_wait(task, schedule->leaders);
        ts_run_strips(task, member, i);
    }
}

static void plan_cluster(ts_plan *plan, const Schedule *schedule, int64_t index) {
    int count = schedule->trips.count;
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    *cluster = (Cluster){schedule, index};
    Trip *trips = ts_host_memory(plan, count, sizeof *trips);
    ts_strip_loop *loops = ts_host_memory(plan, count, sizeof *loops);
    for (int i = 0; i < count; i++) {
        trips[i] = schedule->trips.trips[i];
        trips[i].cluster = cluster;
        loops[i] = trips[i].loop;
        loops[i].context = &trips[i];
        loops[i].strips = ts_share(loops[i].strips.count, schedule->clusters, index);
        loops[i].prepare = fetch_tables;
    }
    ts_team_def def = {loops, count, index, schedule->buffers, make_trips};
    ts_task *leader =
        ts_team_task(ts_team_new(plan, def, schedule->members, "worker_%" PRId64, index), 0);
    ts_barrier_join(schedule->leaders, leader);

    ts_number_type type = trips->fft->work_type;
    ts_buffer *table = ts_local_new_of(plan, leader, "twiddles", type, schedule->table_numbers);
    ts_buffer *fine = schedule->fine_numbers ? ts_local_new_of(plan, leader, "fine twist", type,
                                                               schedule->fine_numbers)
                                             : NULL;
    schedule->twiddles[index] = table;
    for (int i = 0; i < count; i++) {
        trips[i].local_table = table;
        trips[i].local_fine = fine;
    }
}

static void plan_clusters(ts_plan *plan, Trips trips, int64_t buffers) {
    // A smaller share of a pass is not worth a PE.
    enum { LEAST_POINTS = 16 };
    const ts_machine *machine = ts_machine_of(plan);
    Schedule *schedule = ts_host_memory(plan, 1, sizeof *schedule);
    *schedule = (Schedule){trips, buffers, .leaders = ts_barrier_new(plan, "leaders")};
    int64_t points = 0, strips = 0;
    for (const Trip *trip = trips.trips; trip < trips.trips + trips.count; trip++) {
        points = ts_larger(points, trip->strip_points);
        strips = ts_larger(strips, trip->loop.strips.count);
        if (trip->passes)
            schedule->table_numbers =
                ts_larger(schedule->table_numbers, ts_buffer_words(trip->passes->table));
        if (trip->fine)
            schedule->fine_numbers = ts_larger(schedule->fine_numbers, ts_buffer_words(trip->fine));
    }
    schedule->clusters = ts_smaller(machine->clusters, strips);
    schedule->members = ts_smaller(machine->pes_per_cluster, ts_divide_up(points, LEAST_POINTS));
    schedule->twiddles = ts_host_memory(plan, schedule->clusters, sizeof(ts_buffer *));
    for (int64_t i = 0; i < schedule->clusters; i++)
        plan_cluster(plan, schedule, i);
    ts_metric(plan, "trips", trips.count);
}

static void plan_one_trip(ts_plan *plan, const Fft *fft, int64_t radix, int64_t chunk,
                          int64_t buffers) {
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    Steps steps = fft_steps_of(fft);
    const Passes *passes = fft_passes_new(plan, fft, &steps, radix, 1);
    Trip *trip = ts_host_memory(plan, 1, sizeof *trip);
    *trip = fft_only_trip(fft, passes, chunk);
    plan_clusters(plan, (Trips){1, trip}, buffers);
    // Like a corner turn, a transform down the columns needs strips as tall as a matrix.
    ts_offer_fusion(plan, (ts_fusion){fft_general_loop(plan, fft, passes), .is_for_team = true,
                                      .turns = fft->inner > 1, .unused_keys = unused_keys});
}

// Radix 8 takes fewer passes than radix 4. That pays in a small strip, where barriers take much of
// a pass; on wide lanes, where loads and stores do; and where other factors make more passes.
static int64_t default_radix(const ts_machine *machine, const Fft *fft, int64_t chunk) {
    enum { SMALL_CHUNK = 1024, WIDE_LANES = 4, TWO_PASSES_OF_EITHER = 16 };
    int64_t twos = fft->padded & -fft->padded;
    bool wants_fewer_passes =
        chunk <= SMALL_CHUNK || machine->lanes >= WIDE_LANES || twos != fft->points;
    return wants_fewer_passes && twos != TWO_PASSES_OF_EITHER ? 8 : 4;
}

void fft_plan_blocked(ts_plan *plan) {
    const Fft *fft = fft_begin_passes(plan);
    int64_t usual =
        placement_is_given(plan) ? fft_plain_chunk(plan, fft) : fft_best_chunk(plan, fft);
    int64_t best = ts_given_or(plan, "mapping.chunk", usual);
    int64_t buffers = ts_choose(plan, "mapping.buffers", fft_default_buffers(plan, fft, best));
    int64_t chunk = ts_choose(plan, "mapping.chunk",
                              fft_fitting_chunk(ts_machine_of(plan), fft, best, buffers));
    // The radix sets the rounding, so it does not follow the room that hand-overs leave.
    int64_t radix = ts_choose(plan, "mapping.radix", default_radix(ts_machine_of(plan), fft, best));
    if (fft_takes_one_trip(fft, chunk)) {
        plan_one_trip(plan, fft, radix, chunk, buffers);
        return;
    }
    plan_clusters(plan, fft_long_trips(plan, fft, radix, chunk), buffers);
    ts_decline_fusion(plan,
                      "it needs %s axis whole, of %" PRId64 " points, but a cluster takes %" PRId64
                      " at once (mapping.chunk)",
                      fft->inner == 1 ? "its last" : "several columns with their", fft->padded,
                      chunk);
}
