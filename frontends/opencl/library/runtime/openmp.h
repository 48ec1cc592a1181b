// OpenMP's state. Clang turns each directive into calls of functions named __kmpc_, whose first two
// parameters, a place in the source and a thread's number, are not needed here.
#pragma once

#include "frontends/opencl/library/omp.h"
#include "frontends/opencl/library/runtime/runtime.h"

#define KMPC(name, ...) __kmpc_##name(const void *source_place, int global_number, ##__VA_ARGS__)

// With `nowait`, a thread may be this many shared loops ahead of the last.
enum { LOOPS_UNDER_WAY = 4 };

// What a team shares of a loop whose iterations are dealt out as it runs.
typedef struct {
    uint64_t dealt;
    unsigned turn;     // the iteration whose ordered part is next
    unsigned finished; // threads
    unsigned uses;     // how many loops have ended here
} SharedLoop;

typedef struct {
    unsigned singles; // that a thread has claimed
    void *copied;     // by copyprivate
    void **partial_results;
    SharedLoop loops[LOOPS_UNDER_WAY];
} OmpTeam;

// What one thread knows of that loop.
typedef struct {
    omp_sched_t schedule;
    uint64_t first, count, chunk;
    uint64_t next; // of its own chunks, if the schedule is static
    unsigned iteration;
    bool has_had_turn;
} OwnLoop;

// A thread in a region.
typedef struct Worker {
    OmpTeam *team; // NULL if it is alone
    const struct Worker *outer;
    int number, team_size, level, active_level;
    int wanted_size; // for its next region; 0 is a thread for each PE
    omp_sched_t schedule;
    int chunk;
    unsigned singles, loops; // that it has come to
    OwnLoop loop;
} Worker;

extern _Thread_local Worker tilesim_worker;
