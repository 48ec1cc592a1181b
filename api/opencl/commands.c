#include "api/opencl/commands.h"

#include "api/opencl/tracing.h"

typedef struct {
    cl_event event;
    bool is_listed; // in its wait list, so that a failure spreads to it
} Follower;

static GQueue ready, ended; // events whose work is to be submitted, and to be concluded
static int under_way;
static int awaited_callbacks;
static uint64_t activity; // it counts the program's commands, builds and waits
static int builds;        // that are under way

bool commands_are_under_way(void) {
    return under_way > 0;
}

// ---- Events ----

static void clear_event(void *object) {
    cl_event event = object;
    g_array_unref(event->followers);
    g_array_unref(event->callbacks);
    handle_let_go(event->queue);
    handle_let_go(event->context);
}

cl_event commands_new_event(cl_context context, cl_command_type type, cl_int status) {
    cl_event event = handle_new(KIND_EVENT, sizeof *event, clear_event);
    event->context = handle_hold(context);
    event->type = type;
    event->status = status;
    event->queued = event->submitted = event->start = event->end = driver_now();
    event->followers = g_array_new(false, false, sizeof(Follower));
    event->callbacks = g_array_new(false, false, sizeof(Callback));
    event->link.data = event;
    return event;
}

static void set_status(cl_event event, cl_int status) {
    event->status = status;
    for (guint i = 0; i < event->callbacks->len;) {
        Callback callback = g_array_index(event->callbacks, Callback, i);
        if (callback.status < status) {
            i++;
            continue;
        }
        if (status < 0)
            callback.status = status;
        callbacks_add_due(callback);
        g_array_remove_index(event->callbacks, i);
        awaited_callbacks--;
    }
}

static void follow(cl_event event, cl_event before, bool is_listed) {
    if (event_has_ended(before)) {
        event->follows_failure |= is_listed && before->status < 0;
        return;
    }
    Follower follower = {event, is_listed};
    g_array_append_val(before->followers, follower);
    event->unfinished_before++;
}

static void end_event(cl_event event, cl_int status) {
    set_status(event, status);
    for (guint i = 0; i < event->followers->len; i++) {
        Follower follower = g_array_index(event->followers, Follower, i);
        follower.event->follows_failure |= follower.is_listed && status < 0;
        if (--follower.event->unfinished_before == 0)
            g_queue_push_tail(&ready, follower.event);
    }
    driver_wake();
}

// ---- From submission to the end ----

static void end_command(cl_event event, cl_int status) {
    cl_command_queue queue = event->queue;
    if (queue)
        g_queue_unlink(&queue->unfinished, &event->link);
    if (queue && queue->barrier == event)
        queue->barrier = NULL;
    end_event(event, status);
    if (event->work)
        event->work->free(event->work);
    event->work = NULL;
    handle_let_go(event);
}

static void submit(cl_event event) {
    event->submitted = event->start = event->end = driver_now();
    if (event->follows_failure) {
        end_command(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    } else if (!event->work) {
        end_command(event, CL_COMPLETE);
    } else {
        set_status(event, CL_SUBMITTED);
        under_way++;
        event->work->submit(event->work);
        driver_wake();
    }
}

void commands_note_end(Work *work) {
    g_queue_push_tail(&ended, work->event);
    engine_pause_at(driver.runtime->engine, driver_now());
}

// Does all that takes no time.
static void settle(void) {
    while (ended.length || ready.length) {
        cl_event event = g_queue_pop_head(&ended);
        if (event) {
            under_way--;
            end_command(event, event->work->conclude(event->work));
        } else {
            submit(g_queue_pop_head(&ready));
        }
    }
}

void commands_end_event(cl_event event, cl_int status) {
    end_event(event, status);
    settle();
}

// ---- Waiting ----

// For a short stretch, so that other threads can call meanwhile. It stops earlier when a command
// ends, and returns false if nothing was left to simulate up to that cycle.
static bool run_chip(Cycle until) {
    enum { STRETCH_CYCLES = 4096 };
    Cycle next = queue_next_cycle(&driver.runtime->engine->queue);
    if (next > until)
        return false;
    runtime_run_until(driver.runtime,
                      next == CYCLE_NEVER ? next : MIN(next + STRETCH_CYCLES, until), NULL);
    settle();
    driver_give_way();
    return true;
}

void commands_wait(Condition *is_over, const void *subject) {
    for (callbacks_run_due(); !is_over(subject); callbacks_run_due()) {
        activity++;
        if (under_way)
            run_chip(CYCLE_NEVER);
        else
            driver_sleep(G_MAXINT64);
    }
}

static bool has_ended(const void *event) {
    return event_has_ended((cl_event)event);
}

void commands_wait_for(cl_event event) {
    commands_wait(has_ended, event);
}

// Each look takes twice as long as the last, so that a loop of them soon ends.
void commands_poll(cl_event event) {
    if (event_has_ended(event) || !under_way)
        return;
    Cycle least = MAX(driver.machine->host.latency_cycles, 1);
    event->poll_cycles = CLAMP(2 * event->poll_cycles, least, CYCLE_LIMIT);
    Cycle until = driver_now() + event->poll_cycles;
    while (!event_has_ended(event) && under_way && run_chip(until))
        callbacks_run_due();
}

// Whether the program has left the driver alone for so many microseconds.
static bool stays_quiet(int64_t microseconds) {
    uint64_t seen = activity;
    int64_t until = g_get_monotonic_time() + microseconds;
    while (seen == activity && g_get_monotonic_time() < until)
        driver_sleep(until);
    return seen == activity && !builds;
}

// A program may wait for a callback outside the driver, where that cannot be seen. So once it has
// been quiet for long, a thread runs the chip for it, up to the next callback. Such a program is
// likely to wait in that way again, and later waits are short.
static void *run_for_callbacks(void *unused) {
    driver_lock();
    for (int64_t quiet = G_TIME_SPAN_SECOND;;) {
        while (!awaited_callbacks || !under_way)
            driver_sleep(G_MAXINT64);
        if (!stays_quiet(quiet))
            continue;
        for (uint64_t seen = activity; seen == activity && awaited_callbacks && under_way;) {
            quiet = 5 * G_TIME_SPAN_MILLISECOND;
            run_chip(CYCLE_NEVER);
            if (callbacks_run_due())
                break;
        }
    }
    return unused;
}

void commands_count_awaited(int change) {
    static pid_t has_thread;
    driver_start_thread(&has_thread, run_for_callbacks);
    awaited_callbacks += change;
    driver_wake();
}

void commands_count_builds(int change) {
    builds += change;
    activity++;
}

void commands_add_callback(cl_event event, Callback callback) {
    callback.subject = handle_hold(event);
    g_array_append_val(event->callbacks, callback);
    commands_count_awaited(1);
    set_status(event, event->status);
}

// ---- Enqueueing ----

cl_int commands_check(const Enqueueing *how) {
    if (!handle_is(how->queue, KIND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!how->wait_list != !how->wait_count)
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < how->wait_count; i++) {
        if (!handle_is(how->wait_list[i], KIND_EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (how->wait_list[i]->context != how->queue->context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

static void join_queue(cl_event event, const Enqueueing *how) {
    cl_command_queue queue = event->queue = handle_hold(how->queue);
    bool is_in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool is_fence = how->type == CL_COMMAND_MARKER || how->type == CL_COMMAND_BARRIER;
    event->follows_all = is_in_order || (is_fence && !how->wait_count);
    for (GList *link = queue->unfinished.tail; link && event->follows_all; link = link->prev) {
        follow(event, link->data, false);
        if (((cl_event)link->data)->follows_all)
            break;
    }
    if (queue->barrier)
        follow(event, queue->barrier, false);
    if (how->type == CL_COMMAND_BARRIER)
        queue->barrier = event;
    g_queue_push_tail_link(&queue->unfinished, &event->link);
}

// The event is held until its command ends.
static void begin(cl_event event, Work *work) {
    tracing_begin();
    handle_hold(event);
    activity++;
    event->work = work;
    if (work)
        work->event = event;
    if (!event->unfinished_before)
        g_queue_push_tail(&ready, event);
    settle();
}

cl_int commands_enqueue(const Enqueueing *how, Work *work) {
    cl_event event = commands_new_event(how->queue->context, how->type, CL_QUEUED);
    for (cl_uint i = 0; i < how->wait_count; i++)
        follow(event, how->wait_list[i], true);
    join_queue(event, how);
    begin(event, work);
    if (how->blocks)
        commands_wait_for(event);

    cl_int code = how->blocks && event->status < 0 ? event->status : CL_SUCCESS;
    if (how->event && code == CL_SUCCESS)
        *how->event = event;
    else
        handle_release(event, KIND_EVENT, 0);
    return code;
}

void commands_run(cl_context context, cl_command_type type, Work *work) {
    cl_event event = commands_new_event(context, type, CL_QUEUED);
    begin(event, work);
    commands_wait_for(event);
    handle_release(event, KIND_EVENT, 0);
}
