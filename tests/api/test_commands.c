// When commands run, in simulated time, and what becomes of them when one fails.
#include "tests/api/host.h"

#include <fenv.h>
#include <malloc.h>

// A cycle is a nanosecond, and the link moves 10 bytes in each.
static const char ROUND[] = "{base: coolidge, clock_mhz: 1000, host: {bytes_per_cycle: 10, "
                            "latency_cycles: 500, launch_cycles: 3000}}";

enum { MEGABYTE = 1000000 };
static char megabyte[MEGABYTE], other_megabyte[MEGABYTE];

static cl_event write_megabyte(cl_command_queue queue) {
    cl_event event;
    assert_ok(clEnqueueWriteBuffer(queue, buffer_of(MEGABYTE / 4), false, 0, MEGABYTE, megabyte, 0,
                                   NULL, &event));
    return event;
}

static bool overlap(cl_event a, cl_event b) {
    return start_of(a) < end_of(b) && start_of(b) < end_of(a);
}

START_TEST(a_queue_in_order_runs_one_command_at_a_time) {
    open_host(ROUND);
    cl_kernel kernel = spinning(1000);
    cl_event write = write_megabyte(host.queue), run = launch(host.queue, kernel, 80, NULL);
    // The last piece also takes DDR some tens of cycles.
    ck_assert_int_ge(length_of(write), 500 + MEGABYTE / 10);
    ck_assert_int_le(length_of(write), 500 + MEGABYTE / 10 + 500);
    ck_assert_int_eq(time_of(run, CL_PROFILING_COMMAND_QUEUED), 0);
    ck_assert_int_eq(time_of(run, CL_PROFILING_COMMAND_SUBMIT), end_of(write));
    ck_assert_int_eq(start_of(run), end_of(write) + 3000);
}
END_TEST

START_TEST(a_kernel_takes_as_long_as_in_an_experiment) {
    open_host(ROUND);
    cl_kernel kernel = spinning(1000);
    g_autoptr(json_t) report =
        report_of("{machine: %s, kernel: tests/api/kernels.cl, outputs: {out: {shape: [80]}},"
                  " problem: {entry: spin, global: [80], args: {turns: 1000}}}",
                  ROUND);
    json_t *profile = json_array_get(report_get(report, "profile"), 0);
    // DRAM may be at another point between its refreshes.
    ck_assert_double_eq_tol((double)length_of(launch(host.queue, kernel, 80, NULL)),
                            report_number(profile, "cycles"), 20);
}
END_TEST

START_TEST(transfers_overlap_kernels_and_go_both_ways_at_once) {
    open_host(ROUND);
    cl_command_queue any_order = queue_on(host.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_queue second = _i ? any_order : queue_on(host.device, 0);
    cl_command_queue third = _i ? any_order : queue_on(host.device, 0);
    cl_event run = launch(_i ? any_order : host.queue, spinning(20000), 80, NULL), read;
    cl_event write = write_megabyte(second), next_write = write_megabyte(second);
    assert_ok(clFlush(second));
    assert_ok(clEnqueueReadBuffer(third, buffer_of(MEGABYTE / 4), false, 0, MEGABYTE,
                                  other_megabyte, 0, NULL, &read));
    ck_assert(overlap(run, write));
    ck_assert(overlap(read, write));
    ck_assert(!overlap(write, next_write));
}
END_TEST

START_TEST(a_transfer_is_no_faster_than_ddr) {
    open_host("{base: coolidge, clock_mhz: 1000, host: {bytes_per_cycle: 1000},"
              " ddr: {device: flat, channels: 2, bytes_per_cycle: 5}}");
    ck_assert_double_eq_tol((double)length_of(write_megabyte(host.queue)), 1000 + MEGABYTE / 10.0,
                            1000);
}
END_TEST

START_TEST(sub_devices_run_at_once_and_their_parent_waits) {
    open_host(ROUND);
    cl_device_id parts[2];
    split_device(parts);
    cl_kernel kernel = spinning(5000);
    cl_event left = launch(queue_on(parts[0], 0), kernel, 32, NULL);
    cl_event right = launch(queue_on(parts[1], 0), spinning(5000), 64, NULL);
    cl_event whole = launch(host.queue, kernel, 80, NULL);
    ck_assert_int_eq(start_of(left), start_of(right));
    // Two clusters take four groups in two turns, and five take five in one.
    ck_assert_double_eq_tol((double)length_of(right) / (double)length_of(left), 2, 0.1);
    ck_assert_double_eq_tol((double)length_of(whole) / (double)length_of(left), 1, 0.1);
    ck_assert_int_gt(start_of(whole), end_of(right));
}
END_TEST

START_TEST(barriers_and_markers_order_a_queue_that_is_out_of_order) {
    open_host(ROUND);
    cl_command_queue queue = queue_on(host.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event run = launch(queue, spinning(50000), 80, NULL), marker;
    assert_ok(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    cl_event past_marker = write_megabyte(queue);
    assert_ok(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    cl_event past_barrier = write_megabyte(queue);
    ck_assert_int_eq(start_of(past_marker), 0);
    ck_assert_int_gt(end_of(run), end_of(past_marker));
    ck_assert_int_ge(end_of(marker), end_of(run));
    ck_assert_int_ge(start_of(past_barrier), end_of(run));
}
END_TEST

START_TEST(polling_sees_a_kernel_run_and_end) {
    open_host(ROUND);
    cl_event run = launch(host.queue, spinning(50000), 80, NULL);
    bool was_running = false;
    int looks = 0;
    for (cl_int status; (status = status_of(run)) != CL_COMPLETE; looks++)
        was_running |= status == CL_RUNNING;
    ck_assert(was_running);
    ck_assert_int_lt(looks, 20);
}
END_TEST

START_TEST(a_user_event_holds_commands_back_or_fails_them) {
    open_host(NULL);
    cl_mem from = counting_buffer(16), to = buffer_of(16);
    cl_event gate = clCreateUserEvent(host.context, NULL);
    cl_event run = launch(queue_on(host.device, 0), scaling(to, from, 3), 16, gate);
    ck_assert_int_eq(int_at(to, 5), 0);
    ck_assert_int_eq(status_of(run), CL_QUEUED);
    assert_ok(clSetUserEventStatus(gate, _i ? -1 : CL_COMPLETE));
    assert_code(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_code(clWaitForEvents(1, &run), _i ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : 0);
    ck_assert_int_eq(int_at(to, 5), _i ? 0 : 15);
}
END_TEST

static GAsyncQueue *heard;

static void hear_event(cl_event event, cl_int status, void *name) {
    g_async_queue_push(
        heard, g_strdup_printf("%s %d %d", (char *)name, status, status_of(event) <= status));
}

static void hear_free(cl_mem buffer, void *name) {
    (void)buffer;
    g_async_queue_push(heard, g_strdup(name));
}

static void assert_heard(const char *expected) {
    g_autofree char *text = g_async_queue_pop(heard);
    ck_assert_str_eq(text, expected);
}

START_TEST(callbacks_come_while_the_program_waits_elsewhere) {
    open_host(NULL);
    heard = g_async_queue_new();
    cl_mem from = counting_buffer(16), to = buffer_of(16);
    cl_kernel kernel = scaling(to, from, 3);
    cl_event run = launch(host.queue, kernel, 16, NULL);
    assert_ok(clSetEventCallback(run, CL_SUBMITTED, hear_event, "submitted"));
    assert_ok(clSetEventCallback(run, CL_COMPLETE, hear_event, "complete"));
    assert_heard("submitted 2 1");
    assert_heard("complete 0 1");

    launch(host.queue, kernel, 16, NULL);
    assert_ok(clSetMemObjectDestructorCallback(from, hear_free, "first"));
    assert_ok(clSetMemObjectDestructorCallback(from, hear_free, "second"));
    assert_ok(clReleaseMemObject(from));
    assert_heard("second");
    assert_heard("first");
    ck_assert_int_eq(int_at(to, 15), 45);
}
END_TEST

static GMutex programs_lock;

static void hear_under_lock(cl_event event, cl_int status, void *name) {
    (void)event, (void)status;
    g_mutex_lock(&programs_lock);
    g_async_queue_push(heard, g_strdup(name));
    g_mutex_unlock(&programs_lock);
}

START_TEST(a_callback_may_need_a_lock_that_the_caller_holds) {
    open_host(NULL);
    heard = g_async_queue_new();
    assert_ok(clSetEventCallback(write_megabyte(host.queue), CL_COMPLETE, hear_under_lock, "done"));
    g_mutex_lock(&programs_lock);
    assert_ok(clFinish(host.queue));
    g_mutex_unlock(&programs_lock);
    assert_heard("done");
}
END_TEST

static void write_next(cl_event event, cl_int status, void *next) {
    (void)event, (void)status;
    *(cl_event *)next = write_megabyte(host.queue);
}

START_TEST(what_a_callback_enqueues_has_the_time_of_its_event) {
    open_host(ROUND);
    cl_event first = write_megabyte(host.queue), next = NULL;
    assert_ok(clSetEventCallback(first, CL_COMPLETE, write_next, &next));
    assert_ok(clFinish(host.queue));
    ck_assert_int_eq(start_of(next), end_of(first));
}
END_TEST

static void *scale_often(void *factor) {
    cl_command_queue queue = queue_on(host.device, 0);
    cl_mem values = counting_buffer(64);
    cl_kernel kernel = scaling(values, values, GPOINTER_TO_INT(factor));
    for (int i = 0; i < 10; i++) {
        launch(queue, kernel, 64, NULL);
        assert_ok(clFinish(queue));
    }
    return GINT_TO_POINTER(int_at(values, 63));
}

static void *wait_for(void *event) {
    return GINT_TO_POINTER(clWaitForEvents(1, (cl_event[]){event}) == CL_SUCCESS);
}

START_TEST(any_thread_may_call) {
    open_host(NULL);
    cl_event gate = clCreateUserEvent(host.context, NULL);
    cl_event run = launch(queue_on(host.device, 0), spinning(1), 16, gate);
    GThread *waiter = g_thread_new(NULL, wait_for, run), *workers[3];
    for (int i = 0; i < 3; i++)
        workers[i] = g_thread_new(NULL, scale_often, GINT_TO_POINTER(i + 1));
    const int expected[] = {63, 63 * 1024, 63 * 59049};
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(GPOINTER_TO_INT(g_thread_join(workers[i])), expected[i]);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ck_assert(g_thread_join(waiter));
}
END_TEST

START_TEST(the_programs_rounding_is_left_alone_and_changes_nothing) {
    open_host(NULL);
    cl_program program =
        program_of("kernel void third(global float *x) { x[0] = 1 / (x[0] + 3); }");
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "third", NULL);
    cl_mem result = buffer_of(1);
    set_argument(kernel, 0, cl_mem, result);
    fesetround(FE_DOWNWARD);
    launch(host.queue, kernel, 1, NULL);
    ck_assert_int_eq(int_at(result, 0), 0x3eaaaaab);
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
}
END_TEST

START_TEST(a_fault_fails_its_event_and_those_that_list_it_and_no_other) {
    open_host(NULL);
    cl_device_id parts[2];
    split_device(parts);
    cl_command_queue queue = queue_on(parts[0], 0);
    cl_mem from = counting_buffer(32), to = buffer_of(32), small = buffer_of(31);
    cl_event beside = launch(queue_on(parts[1], 0), spinning(20000), 32, NULL);
    cl_event faulty = launch(queue, scaling(small, from, 1), 32, NULL);
    cl_event listing = launch(queue, scaling(to, from, 5), 32, faulty);
    cl_event next = launch(queue, scaling(from, from, 2), 32, NULL);

    assert_code(clWaitForEvents(1, &faulty), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ck_assert_int_eq(status_of(faulty), CL_OUT_OF_RESOURCES);
    assert_contains(host.message, "kernels.cl:4: work-item 31 of group 1: out of bounds");
    ck_assert_int_eq(status_of(listing), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_ok(clWaitForEvents(2, (cl_event[]){beside, next}));
    ck_assert_int_eq(int_at(to, 7), 0);
    ck_assert_int_eq(int_at(from, 7), 14);
}
END_TEST

START_TEST(the_copies_of_a_failed_kernel_change_nothing_afterwards) {
    enum { COUNT = 65536 };
    open_host(NULL);
    cl_mem out = buffer_of(COUNT);
    cl_kernel kernel = kernel_named("abandon");
    set_argument(kernel, 0, cl_mem, out);
    set_argument(kernel, 1, cl_mem, buffer_of(1));
    set_argument(kernel, 2, int, COUNT);
    // More often than the scratchpad could hold, if their memory were not given back.
    for (int i = 1; i <= 20; i++) {
        cl_event run = launch(host.queue, kernel, 1, NULL);
        assert_ok(
            clEnqueueFillBuffer(host.queue, out, &i, sizeof i, 0, COUNT * sizeof i, 0, NULL, NULL));
        ck_assert_int_eq(int_at(out, COUNT - 1), i);
        ck_assert_int_eq(status_of(run), CL_OUT_OF_RESOURCES);
        assert_contains(host.message, "out of bounds");
    }
}
END_TEST

// It is measured while the chip is still busy.
static size_t heap_after_launches(cl_kernel kernel, int count) {
    cl_event last = NULL;
    for (int i = 0; i < count; i++)
        last = launch(host.queue, kernel, 80, NULL);
    launch(host.queue, kernel, 80, NULL);
    clWaitForEvents(1, &last);
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

START_TEST(launches_that_have_ended_or_failed_hold_no_memory) {
    open_host(NULL);
    cl_kernel kernel = scaling(buffer_of(_i ? 70 : 80), buffer_of(80), 1);
    size_t before = heap_after_launches(kernel, 5);
    // A launch takes half a megabyte, and the last two or three are still there.
    ck_assert_uint_le(heap_after_launches(kernel, 40), before + 2000000);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("OpenCL commands", a_queue_in_order_runs_one_command_at_a_time,
              a_kernel_takes_as_long_as_in_an_experiment, a_transfer_is_no_faster_than_ddr,
              sub_devices_run_at_once_and_their_parent_waits,
              barriers_and_markers_order_a_queue_that_is_out_of_order,
              polling_sees_a_kernel_run_and_end, callbacks_come_while_the_program_waits_elsewhere,
              a_callback_may_need_a_lock_that_the_caller_holds,
              what_a_callback_enqueues_has_the_time_of_its_event, any_thread_may_call,
              the_programs_rounding_is_left_alone_and_changes_nothing,
              a_fault_fails_its_event_and_those_that_list_it_and_no_other,
              the_copies_of_a_failed_kernel_change_nothing_afterwards);
    suite_add_loop(suite, launches_that_have_ended_or_failed_hold_no_memory, 2);
    suite_add_loop(suite, transfers_overlap_kernels_and_go_both_ways_at_once, 2);
    return suite_add_loop(suite, a_user_event_holds_commands_back_or_fails_them, 2);
}
