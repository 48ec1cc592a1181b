#include "study/workers.h"
#include "tests/support/support.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *misbehave(void *context, int64_t job, GError **error) {
    static int calls;
    (void)context;
    if (job == 1)
        abort();
    if (job == 2)
        raise(SIGKILL);
    if (job == 3)
        _exit(7);
    if (job == 4) {
        error_set(error, STATUS_BAD_INPUT, "no \xff");
        return NULL;
    }
    return json_sprintf("%d %*s", ++calls, (int)job * 100000, "");
}

START_TEST(a_job_fails_alone) {
    static const struct {
        const char *part;
        Status status;
    } failures[] = {{"crashed", STATUS_PROGRAM_FAULT},
                    {"stopped from outside", STATUS_HOST_FAULT},
                    {"status 7", STATUS_PROGRAM_FAULT},
                    {"no ", STATUS_BAD_INPUT}};
    g_autoptr(json_t) results = workers_collect(&(Jobs){6, 3, .work = misbehave}, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        const json_t *failure = json_array_get(results, i + 1);
        assert_contains(json_string_value(json_object_get(failure, "error")), failures[i].part);
        ck_assert_int_eq(integer_at(failure, "status"), failures[i].status);
    }
    ck_assert_str_eq(json_string_value(json_array_get(results, 0)), "1 ");
    ck_assert_uint_eq(json_string_length(json_array_get(results, 5)), 500002);
    ck_assert_int_eq(json_string_value(json_array_get(results, 5))[0], '1');
}

static json_t *sleep_unless_last(void *context, int64_t job, GError **error) {
    (void)context, (void)error;
    sleep(job == 3 ? 0 : 1000);
    return json_null();
}

static bool give_up(void *context, int64_t job, json_t *result, const GError *failure,
                    GError **error) {
    (void)context, (void)result, (void)failure;
    return error_set(error, STATUS_HOST_FAULT, "after %d", (int)job);
}

static bool is_even(void *context, int64_t job) {
    (void)context;
    return job % 2 == 0;
}

START_TEST(giving_up_leaves_no_process) {
    g_autoptr(GError) error = NULL;
    ck_assert(!workers_run(&(Jobs){9, 2, NULL, sleep_unless_last, give_up, is_even}, &error));
    ck_assert_str_eq(error->message, "after 3");
    ck_assert(wait(NULL) < 0 && errno == ECHILD);
}

static json_t *greet_and_sleep(void *context, int64_t job, GError **error) {
    return write(*(int *)context, "!", 1) == 1 ? sleep_unless_last(NULL, job, error) : NULL;
}

START_TEST(workers_die_with_their_caller) {
    int ends[2];
    char letter;
    ck_assert_int_eq(pipe(ends), 0);
    pid_t caller = fork();
    if (caller == 0)
        _exit(!workers_collect(&(Jobs){1, 1, &ends[1], .work = greet_and_sleep}, NULL));
    close(ends[1]);
    ck_assert_int_eq(read(ends[0], &letter, 1), 1);
    kill(caller, SIGKILL);
    // The pipe ends only when the worker, which holds it open, has gone.
    ck_assert_int_eq(read(ends[0], &letter, 1), 0);
}

Suite *test_suite(void) {
    return SUITE("workers", a_job_fails_alone, giving_up_leaves_no_process,
                 workers_die_with_their_caller);
}
