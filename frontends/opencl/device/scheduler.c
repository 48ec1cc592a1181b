// Which thread each PE runs. A thread has a fiber of its own, which its PE's task resumes.
#include "frontends/opencl/device/native.h"
#include "frontends/opencl/device/threads.h"

#include <string.h>

enum { SLICE_CYCLES = 10000 };

static void run_jobs(void *argument) {
    Thread *thread = argument;
    for (;;) {
        if (!setjmp(thread->end_of_job))
            thread->job(thread->member);
        device_fiber_suspend(thread->fiber);
    }
}

// ---- Making threads ----

static int64_t take_stack(Team *team, int64_t bytes) {
    const Dispatch *dispatch = team->members->dispatch;
    for (int64_t i = 0; bytes == dispatch->stack_bytes && i < dispatch->stack_count; i++) {
        if (!team->threads->is_stack_taken[i]) {
            team->threads->is_stack_taken[i] = true;
            return i * bytes;
        }
    }
    int64_t place = heap_take(team, (uint64_t)bytes);
    // To a pointer that has outlived its block, the stack is no block.
    if (place != NO_PLACE)
        team->places.granules[place / GRANULE_BYTES].bytes = 0;
    return place;
}

static Thread *free_thread(Member *member) {
    Threads *threads = member->team->threads;
    for (int i = 0; i < threads->count; i++)
        if (threads->all[i]->state == THREAD_FREE)
            return threads->all[i];
    if (threads->count == MOST_THREADS)
        return NULL;
    Thread *thread = ts_host_memory(member->team->set->plan, 1, sizeof *thread);
    thread->number = threads->count;
    thread->fiber = device_fiber_new(member->team->members->device, run_jobs, thread);
    return thread->fiber ? threads->all[threads->count++] = thread : NULL;
}

Thread *thread_new(Member *member, int64_t stack_bytes) {
    const Dispatch *dispatch = member->dispatch;
    stack_bytes = whole_granules(ts_larger(stack_bytes, dispatch->stack_bytes));
    Thread *thread = free_thread(member);
    int64_t place = thread ? take_stack(member->team, stack_bytes) : NO_PLACE;
    if (place == NO_PLACE)
        return NULL;
    *thread = (Thread){.number = thread->number,
                       .state = THREAD_PARKED,
                       .stack = stack_at(dispatch, place, stack_bytes),
                       .fiber = thread->fiber};
    native_begin_thread(member, place);
    return thread;
}

void thread_release(Team *team, Thread *thread) {
    for (; thread; thread = thread->next_helper) {
        int64_t place = thread->stack.start;
        if (place < team->places.heap)
            team->threads->is_stack_taken[place / team->members->dispatch->stack_bytes] = false;
        else
            heap_give_back(team, place);
        thread->state = THREAD_FREE;
    }
}

// ---- Readiness ----

static void enqueue(Thread *thread, int64_t cycle) {
    Thread **link = &thread->member->first_ready;
    while (*link)
        link = &(*link)->next_ready;
    *link = thread;
    thread->next_ready = NULL;
    thread->ready = cycle;
}

static void rouse(const Member *waker, Member *member) {
    if (member->is_asleep)
        device_wake(waker->device, member->device);
    member->is_asleep = false;
}

void thread_wake(Member *member, Thread *thread) {
    thread->state = THREAD_RUNNABLE;
    member->team->threads->runnable++;
    enqueue(thread, device_signal_arrival(member->device));
    rouse(member, thread->member);
}

void thread_start(Member *member, Thread *thread, int64_t site) {
    Member *members = member->team->members, *least = members;
    for (int rank = 1; rank < member->team->size; rank++)
        if (members[rank].thread_count < least->thread_count)
            least = &members[rank];
    least->thread_count++;
    thread->member = least;
    thread->stack.caller_site = member_own_site(member, site);
    thread_wake(member, thread);
}

void thread_wait(Member *member, Wait wait) {
    Thread *thread = member->thread;
    thread->state = THREAD_WAITING;
    thread->wait = wait;
    thread->wait.site = member_own_site(member, wait.site);
    device_fiber_suspend(thread->fiber);
}

void thread_wait_for_signal(Member *member, int64_t site) {
    device_await_signal(member->device, device_signal_arrival(member->device),
                        stalls_at(member, member_own_site(member, site)));
}

void opencl_yield(Core *core, int64_t site) {
    Member *member = member_of(core);
    opencl_pause(core, site);
    if (!member->first_ready)
        return;
    Thread *thread = member->thread;
    thread->wait.site = member_own_site(member, site);
    enqueue(thread, device_now(member->device));
    device_fiber_suspend(thread->fiber);
}

void threads_share_pe(Member *member, int64_t site) {
    if (device_now(member->device) >= member->slice_start + SLICE_CYCLES)
        opencl_yield(&member->core, site);
}

void opencl_end_piece(Core *core, int64_t site) {
    opencl_pause(core, site);
    if (member_of(core)->first_ready)
        threads_share_pe(member_of(core), site);
}

// ---- A PE's loop ----

// One thread's registers go to memory, and another's come back.
static void pay_for_switch(Member *member, int64_t site) {
    int64_t bytes = ts_machine_of(member->team->set->plan)->register_words * WORD;
    member_add_latency(member, site, 2 * ts_divide_up(bytes, member->dispatch->access_bytes));
}

static void resume(Member *member, Thread *thread) {
    const Member *first = member->team->members;
    member->first_ready = thread->next_ready;
    device_await_signal(member->device, thread->ready, stalls_at(member, thread->wait.site));
    if (member->thread && member->thread != thread)
        pay_for_switch(member, thread->wait.site);
    if (member != first) {
        memcpy(member->core.answers, first->core.answers, sizeof first->core.answers);
        member->copies_passed = first->copies_passed;
    }
    member->thread = thread;
    member->thread_number = thread->number;
    member->stack = thread->stack;
    member->core.thread_bits = place_bits(thread->stack.start);
    member->slice_start = device_now(member->device);
    device_set_alarm(member->device, first->deadline);
    device_fiber_resume(thread->fiber);
    device_set_alarm(member->device, INT64_MAX);
    thread->stack = member->stack;
}

// Threads that still wait when the kernel's own has ended may be woken in the next launch.
static void end_or_fault(Member *member) {
    Team *team = member->team;
    if (team->threads->all[0]->state != THREAD_PARKED)
        deadlock_fault(member);
    team->threads->launches_ended++;
    for (int rank = 0; rank < team->size; rank++)
        rouse(member, &team->members[rank]);
}

static void run_next(Member *member) {
    Thread *thread = member->first_ready;
    resume(member, thread);
    if (thread->state == THREAD_RUNNABLE)
        return;
    if (thread->state != THREAD_WAITING) {
        // A job that ends in the middle of its calls leaves them behind.
        thread->stack = stack_at(member->dispatch, thread->stack.start,
                                 thread->stack.end - thread->stack.start);
        thread->wait.site = 0;
        member->thread = NULL;
        member->thread_count--;
    }
    if (!--member->team->threads->runnable)
        end_or_fault(member);
}

static void run_kernel(Member *member) {
    member->team->job(member);
    device_settle(member->device, stalls_at(member, 0));
    member->thread->state = THREAD_PARKED;
}

static void start_kernel(Member *member) {
    Threads *threads = member->team->threads;
    Thread *thread = threads->count ? threads->all[0] : thread_new(member, 0);
    if (!thread)
        member_fault(member, 0, "the host has no memory for a thread");
    thread->job = run_kernel;
    thread->member = member;
    thread->state = THREAD_RUNNABLE;
    member->thread_count++;
    threads->runnable++;
    enqueue(thread, 0);
}

void threads_run(Member *member, int64_t launch, void (*job)(Member *member)) {
    Team *team = member->team;
    device_settle(member->device, stalls_at(member, 0));
    if (!team->threads) {
        team->threads = ts_host_memory(team->set->plan, 1, sizeof *team->threads);
        team->threads->is_stack_taken =
            ts_host_memory(team->set->plan, member->dispatch->stack_count, sizeof(bool));
    }
    team->job = job;
    if (!member->rank)
        start_kernel(member);
    while (team->threads->launches_ended == launch) {
        member->is_asleep = !member->first_ready;
        if (member->is_asleep)
            device_sleep(member->device,
                         stalls_at(member, member->thread ? member->thread->wait.site : 0));
        else
            run_next(member);
    }
    if (!member->rank && launch == member->dispatch->launches - 1)
        device_free_fibers(member->device);
}
