// The guard's limits of time, which are too long to wait for with a real kernel.
#include "frontends/c/crash_guard.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <unistd.h>

static const double shortest_limit_seconds = 0.25;

static void sleep_once(void *unused) {
    (void)unused;
    sleep(1000);
}

static void sleep_in_short_naps(void *unused) {
    (void)unused;
    for (;;)
        usleep(1000);
}

static void read_an_empty_pipe(void *unused) {
    (void)unused;
    int ends[2];
    char byte;
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(read(ends[0], &byte, 1), 1);
}

static void lock_twice(void *unused) {
    (void)unused;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}

static void spin(void *unused) {
    (void)unused;
    for (volatile bool goes_on = true; goes_on;)
        continue;
}

static const struct {
    void (*function)(void *unused);
    const char *cause;
} endless[] = {
    {sleep_once, "asleep or blocked"},
    {sleep_in_short_naps, "asleep or blocked"},
    {read_an_empty_pipe, "asleep or blocked"},
    {lock_twice, "asleep or blocked"},
    {spin, "limit of CPU time"},
};

START_TEST(an_endless_function_is_stopped) {
    Crash crash = crash_guard_call(endless[_i].function, NULL, NULL, shortest_limit_seconds);
    ck_assert(crash.is_endless);
    assert_contains(crash.cause, endless[_i].cause);
}
END_TEST

static void nap(void *status) {
    *(int *)status = usleep(300000);
}

START_TEST(a_sleep_within_the_limit_is_not_cut_short) {
    int status = -1;
    ck_assert_ptr_null(crash_guard_call(nap, &status, NULL, 100).cause);
    ck_assert_int_eq(status, 0);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("crash guard", a_sleep_within_the_limit_is_not_cut_short),
                          an_endless_function_is_stopped, TS_COUNT(endless));
}
