// The functions of <omp.h>.
#include "frontends/opencl/library/runtime/openmp.h"

int omp_get_thread_num(void) {
    return tilesim_worker.number;
}

int omp_get_num_threads(void) {
    return tilesim_worker.team_size;
}

int omp_get_max_threads(void) {
    return tilesim_worker.wanted_size > 0 ? tilesim_worker.wanted_size : device_pe_count();
}

void omp_set_num_threads(int size) {
    tilesim_worker.wanted_size = size;
}

int omp_get_num_procs(void) {
    return device_pe_count();
}

int omp_get_thread_limit(void) {
    return MOST_FORKED_THREADS;
}

int omp_in_parallel(void) {
    return tilesim_worker.active_level > 0;
}

int omp_get_level(void) {
    return tilesim_worker.level;
}

int omp_get_active_level(void) {
    return tilesim_worker.active_level;
}

// NULL if there is no such level.
static const Worker *worker_at(int level) {
    const Worker *worker = &tilesim_worker;
    while (worker && worker->level != level)
        worker = worker->outer;
    return worker;
}

int omp_get_ancestor_thread_num(int level) {
    const Worker *worker = worker_at(level);
    return worker ? worker->number : -1;
}

int omp_get_team_size(int level) {
    const Worker *worker = worker_at(level);
    return worker ? worker->team_size : -1;
}

void omp_set_schedule(omp_sched_t schedule, int chunk) {
    tilesim_worker.schedule = schedule;
    tilesim_worker.chunk = chunk;
}

void omp_get_schedule(omp_sched_t *schedule, int *chunk) {
    *schedule = tilesim_worker.schedule;
    *chunk = tilesim_worker.chunk;
}

// ---- Settings that OpenMP lets an implementation keep fixed ----

void omp_set_dynamic(int is_dynamic) {
}

int omp_get_dynamic(void) {
    return false;
}

void omp_set_nested(int is_nested) {
}

int omp_get_nested(void) {
    return false;
}

void omp_set_max_active_levels(int levels) {
}

int omp_get_max_active_levels(void) {
    return 1;
}

omp_proc_bind_t omp_get_proc_bind(void) {
    return omp_proc_bind_true;
}

// ---- Time ----

double omp_get_wtick(void) {
    return 1e-9;
}

double omp_get_wtime(void) {
    return (double)device_nanoseconds() * omp_get_wtick();
}

// ---- Locks ----

_Static_assert(sizeof(omp_lock_t) == sizeof(Lock), "omp.h has room for a lock");

void omp_init_lock(omp_lock_t *lock) {
    *lock = (omp_lock_t){0};
}

void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint) {
    omp_init_lock(lock);
}

void omp_destroy_lock(omp_lock_t *lock) {
}

void omp_set_lock(omp_lock_t *lock) {
    lock_take((Lock *)lock, WAIT_LOCK);
}

void omp_unset_lock(omp_lock_t *lock) {
    lock_release((Lock *)lock);
}

int omp_test_lock(omp_lock_t *lock) {
    return lock_try((Lock *)lock);
}

void omp_init_nest_lock(omp_nest_lock_t *lock) {
    *lock = (omp_nest_lock_t){0};
}

void omp_destroy_nest_lock(omp_nest_lock_t *lock) {
}

void omp_set_nest_lock(omp_nest_lock_t *public) {
    Lock *lock = (Lock *)public;
    if (lock_is_mine(lock))
        lock->depth++;
    else
        lock_take(lock, WAIT_LOCK);
}

void omp_unset_nest_lock(omp_nest_lock_t *public) {
    Lock *lock = (Lock *)public;
    if (lock->depth)
        lock->depth--;
    else
        lock_release(lock);
}

int omp_test_nest_lock(omp_nest_lock_t *public) {
    Lock *lock = (Lock *)public;
    return lock_is_mine(lock) ? (int)++lock->depth + 1 : lock_try(lock);
}
