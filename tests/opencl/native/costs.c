// Prints the cycles that each further use of one construct takes.
#include <omp.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>

enum { REGION, BARRIER, CRITICAL, REDUCTION, UNEVEN_STATIC, UNEVEN_DYNAMIC, MUTEX, THREAD };
enum { REPEATS = 8 };

static volatile int sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *idle(void *argument) {
    return argument;
}

// All the work is in the first sixteenth of the iterations.
static void run_uneven_loop(omp_sched_t schedule) {
    omp_set_schedule(schedule, 0);
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 256; i++)
        for (int k = 0; i < 16 && k < 100; k++)
            sink = sink + 1;
}

static void run_in_team(int which, int times) {
#pragma omp parallel
    for (int i = 0; i < times; i++) {
        if (which == BARRIER) {
#pragma omp barrier
        } else {
#pragma omp critical
            sink = i;
        }
    }
}

static void run_once(int which) {
    pthread_t thread;
    int sum = 0;
    if (which == REGION) {
        run_in_team(which, 0);
    } else if (which == REDUCTION) {
#pragma omp parallel reduction(+ : sum)
        sum++;
    } else if (which == MUTEX) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    } else if (which == THREAD) {
        pthread_create(&thread, NULL, idle, NULL);
        pthread_join(thread, NULL);
    } else {
        run_uneven_loop(which == UNEVEN_STATIC ? omp_sched_static : omp_sched_dynamic);
    }
}

static long long cycles_of(int which, int times) {
    long long start = PAPI_get_real_cyc();
    if (which == BARRIER || which == CRITICAL)
        run_in_team(which, times);
    else
        for (int i = 0; i < times; i++)
            run_once(which);
    return PAPI_get_real_cyc() - start;
}

int task(int which) {
    long long cycles[3];
    for (volatile int i = 0; i < 3; i++)
        cycles[i] = cycles_of(which, i < 2 ? 1 : 1 + REPEATS);
    return printf("%lld\n", (cycles[2] - cycles[1]) / REPEATS);
}
