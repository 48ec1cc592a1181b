// The schedules of `for` and `sections`. Clang numbers a loop's iterations in steps of 1, and gives
// the first and the last of them.
#include "frontends/opencl/library/runtime/openmp.h"

// Clang's numbers for the schedules. Those of an ordered loop are higher, and so are its modifiers.
enum {
    CLANG_STATIC_CHUNKED = 33,
    CLANG_STATIC,
    CLANG_DYNAMIC,
    CLANG_GUIDED,
    CLANG_RUNTIME,
    CLANG_AUTO,
    CLANG_ORDERED = 32,
    CLANG_SCHEDULE_MASK = 0xff,
};

typedef struct {
    uint64_t first, count;
} Chunk;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// ---- Static schedules ----

static Chunk equal_share(uint64_t count) {
    uint64_t number = (uint64_t)tilesim_worker.number, size = (uint64_t)tilesim_worker.team_size;
    uint64_t share = count / size, spare = count % size;
    return (Chunk){number * share + smaller(number, spare), share + (number < spare)};
}

// The thread's first chunk. Its further ones are `stride` apart.
static Chunk first_chunk(uint64_t count, uint64_t chunk, uint64_t *stride, int *has_last) {
    uint64_t number = (uint64_t)tilesim_worker.number, size = (uint64_t)tilesim_worker.team_size;
    uint64_t chunks = (count - 1) / chunk + 1;
    *stride = smaller(size, chunks) * chunk;
    *has_last = number == (chunks - 1) % size;
    return number < chunks ? (Chunk){number * chunk, chunk} : (Chunk){count, 0};
}

static Chunk share_statically(int schedule, uint64_t count, int64_t chunk, uint64_t *stride,
                              int *has_last) {
    if ((schedule & CLANG_SCHEDULE_MASK) != CLANG_STATIC && count)
        return first_chunk(count, smaller(chunk < 1 ? 1 : (uint64_t)chunk, count), stride,
                           has_last);
    Chunk share = equal_share(count);
    *stride = count;
    *has_last = share.count && share.first + share.count == count;
    return share;
}

void KMPC(for_static_fini) {
}

// ---- Schedules that deal chunks out, and ordered loops ----

static SharedLoop *shared_loop(void) {
    return &tilesim_worker.team->loops[tilesim_worker.loops % LOOPS_UNDER_WAY];
}

NOT_INLINED static void begin_loop(int schedule, uint64_t first, uint64_t count, int64_t chunk) {
    Worker *worker = &tilesim_worker;
    schedule &= CLANG_SCHEDULE_MASK;
    schedule -= schedule >= CLANG_STATIC_CHUNKED + CLANG_ORDERED ? CLANG_ORDERED : 0;
    omp_sched_t kind = schedule == CLANG_RUNTIME   ? worker->schedule
                       : schedule == CLANG_DYNAMIC ? omp_sched_dynamic
                       : schedule == CLANG_GUIDED  ? omp_sched_guided
                                                   : omp_sched_static;
    chunk = schedule == CLANG_RUNTIME ? worker->chunk : chunk;
    if (schedule == CLANG_STATIC || schedule == CLANG_AUTO || kind == omp_sched_auto ||
        !worker->team) {
        kind = omp_sched_static;
        chunk = 0;
    }
    uint64_t least = kind != omp_sched_static;
    worker->loop =
        (OwnLoop){kind, first, count, .chunk = chunk < 1 ? least : smaller((uint64_t)chunk, count)};
    if (worker->team)
        device_wait(&shared_loop()->uses, worker->loops / LOOPS_UNDER_WAY, WAIT_TURN);
}

static Chunk next_static_chunk(OwnLoop *loop) {
    uint64_t round = loop->next++;
    if (!loop->chunk)
        return round ? (Chunk){0} : equal_share(loop->count);
    uint64_t index = round * (uint64_t)tilesim_worker.team_size + (uint64_t)tilesim_worker.number;
    return (Chunk){index * loop->chunk, loop->chunk};
}

// What is left, over the number of threads.
static Chunk next_guided_chunk(const OwnLoop *loop, SharedLoop *shared) {
    uint64_t size = (uint64_t)tilesim_worker.team_size;
    for (uint64_t dealt = *(volatile uint64_t *)&shared->dealt; dealt < loop->count;) {
        uint64_t share = (loop->count - dealt + size - 1) / size;
        uint64_t count = share > loop->chunk ? share : loop->chunk;
        uint64_t seen = device_atomic(ATOMIC_COMPARE_EXCHANGE, (uintptr_t)&shared->dealt,
                                      sizeof dealt, dealt + count, dealt);
        if (seen == dealt)
            return (Chunk){dealt, count};
        dealt = seen;
    }
    return (Chunk){0};
}

// The last thread to leave clears the place for a later loop.
static void end_loop(void) {
    SharedLoop *shared = shared_loop();
    tilesim_worker.loops++;
    if (counter_add(&shared->finished, 1) + 1 < (unsigned)tilesim_worker.team_size)
        return;
    shared->dealt = shared->turn = shared->finished = 0;
    counter_advance(&shared->uses);
}

// An empty one ends the loop.
NOT_INLINED static Chunk next_chunk(void) {
    OwnLoop *loop = &tilesim_worker.loop;
    Chunk chunk = {0, loop->chunk};
    if (loop->schedule == omp_sched_static)
        chunk = next_static_chunk(loop);
    else if (loop->schedule == omp_sched_guided)
        chunk = next_guided_chunk(loop, shared_loop());
    else
        chunk.first = device_atomic(ATOMIC_ADD, (uintptr_t)&shared_loop()->dealt, sizeof(uint64_t),
                                    loop->chunk, 0);
    chunk.count = chunk.first < loop->count ? smaller(chunk.count, loop->count - chunk.first) : 0;
    loop->iteration = (unsigned)chunk.first;
    if (!chunk.count && tilesim_worker.team)
        end_loop();
    return chunk;
}

void KMPC(ordered) {
    if (tilesim_worker.team)
        device_wait(&shared_loop()->turn, tilesim_worker.loop.iteration, WAIT_TURN);
}

void KMPC(end_ordered) {
    tilesim_worker.loop.has_had_turn = true;
    if (tilesim_worker.team)
        counter_advance(&shared_loop()->turn);
}

// One that skips the ordered part must still pass the turn on.
static void end_ordered_iteration(void) {
    if (!tilesim_worker.loop.has_had_turn) {
        __kmpc_ordered(NULL, 0);
        __kmpc_end_ordered(NULL, 0);
    }
    tilesim_worker.loop.has_had_turn = false;
    tilesim_worker.loop.iteration++;
}

void KMPC(dispatch_deinit) {
}

// ---- The same for each type of index ----

#define COUNT_OF(first, last) ((last) < (first) ? 0 : (uint64_t)(last) - (uint64_t)(first) + 1)

#define LOOP_FUNCTIONS(suffix, Index, Step)                                                        \
    void KMPC(for_static_init_##suffix, int schedule, int *has_last, Index *first, Index *last,    \
              Step *stride, Step step, Step chunk) {                                               \
        uint64_t distance;                                                                         \
        Chunk own =                                                                                \
            share_statically(schedule, COUNT_OF(*first, *last), chunk, &distance, has_last);       \
        *first = (Index)((uint64_t)*first + own.first);                                            \
        *last = (Index)((uint64_t)*first + own.count - 1);                                         \
        *stride = (Step)distance;                                                                  \
    }                                                                                              \
    void KMPC(dispatch_init_##suffix, int schedule, Index first, Index last, Step step,            \
              Step chunk) {                                                                        \
        begin_loop(schedule, (uint64_t)first, COUNT_OF(first, last), chunk);                       \
    }                                                                                              \
    int KMPC(dispatch_next_##suffix, int *has_last, Index *first, Index *last, Step *stride) {     \
        Chunk own = next_chunk();                                                                  \
        if (!own.count)                                                                            \
            return false;                                                                          \
        *has_last = own.first + own.count == tilesim_worker.loop.count;                            \
        *first = (Index)(tilesim_worker.loop.first + own.first);                                   \
        *last = (Index)((uint64_t)*first + own.count - 1);                                         \
        *stride = 1;                                                                               \
        return true;                                                                               \
    }                                                                                              \
    void KMPC(dispatch_fini_##suffix) {                                                            \
        end_ordered_iteration();                                                                   \
    }
LOOP_FUNCTIONS(4, int32_t, int32_t)
LOOP_FUNCTIONS(4u, uint32_t, int32_t)
LOOP_FUNCTIONS(8, int64_t, int64_t)
LOOP_FUNCTIONS(8u, uint64_t, int64_t)
