// How threads begin and end: forks over a team of helpers, and Pthreads' create and join.
#include "frontends/opencl/device/native.h"
#include "frontends/opencl/device/threads.h"

#include <errno.h>
#include <inttypes.h>

// It returns in its PE's turn.
static void call_function(Member *member) {
    const Thread *thread = member->thread;
    stack_call(member, member->stack.caller_site, thread->function, thread->arguments[0],
               thread->arguments[1]);
}

// The kernel's own PE has its copies completed when the work-item ends.
static void finish(Member *member, int64_t site) {
    if (member->rank && member->team->copies_under_way)
        copies_finish_own(member, site);
    opencl_pause(&member->core, site);
}

// ---- Forks ----

static void help(Member *member) {
    Thread *thread = member->thread;
    call_function(member);
    finish(member, member->stack.caller_site);
    thread->state = THREAD_PARKED;
    if (!--thread->leader->unfinished)
        thread_wake(member, thread->leader);
}

// A thread keeps its helpers from fork to fork, and so they keep their own variables.
void opencl_fork(Core *core, int64_t site, int64_t count, uint64_t function, uint64_t context) {
    Member *member = member_of(core);
    Thread *leader = member->thread, **link = &leader->next_helper;
    opencl_pause(core, site);
    leader->unfinished = count;
    for (int64_t index = 1; index < count; index++, link = &(*link)->next_helper) {
        if (index == MOST_FORKED_THREADS || (!*link && !(*link = thread_new(member, 0))))
            member_fault(member, site,
                         "it asks for a team of %" PRId64
                         " threads, but there is room for %" PRId64,
                         count, index);
        Thread *helper = *link;
        helper->leader = leader;
        helper->job = help;
        helper->function = function;
        helper->arguments[0] = (uint64_t)index;
        helper->arguments[1] = context;
        thread_start(member, helper, site);
    }
    thread_wait_for_signal(member, site);
    stack_call(member, site, function, 0, context);
    opencl_pause(core, site);
    if (--leader->unfinished)
        thread_wait(member, (Wait){WAIT_END_OF_REGION, .site = site});
    else
        thread_wait_for_signal(member, site);
}

// ---- Pthreads ----

int64_t opencl_start(Core *core, int64_t site, uint64_t function, uint64_t first, uint64_t second,
                     uint64_t stack_bytes) {
    enum { MOST_STACK_BYTES = 1 << 20 };
    Member *member = member_of(core);
    opencl_pause(core, site);
    Thread *thread = thread_new(
        member, (int64_t)(stack_bytes < MOST_STACK_BYTES ? stack_bytes : MOST_STACK_BYTES));
    if (!thread)
        return -1;
    thread->job = call_function;
    thread->function = function;
    thread->arguments[0] = first;
    thread->arguments[1] = second;
    int number = thread->number;
    thread_start(member, thread, site);
    thread_wait_for_signal(member, site);
    return number;
}

static Thread *joiner_of(const Threads *threads, const Thread *thread) {
    for (int i = 0; i < threads->count; i++) {
        Thread *other = threads->all[i];
        if (other->state == THREAD_WAITING && other->wait.reason == WAIT_JOIN &&
            other->wait.key == (uint64_t)thread->number)
            return other;
    }
    return NULL;
}

void opencl_end(Core *core, int64_t site, uint64_t result) {
    Member *member = member_of(core);
    Thread *thread = member->thread;
    if (thread->job != call_function || thread->unfinished)
        member_fault(member, site,
                     "it calls pthread_exit, which only a thread from pthread_create may, outside "
                     "parallel regions (return instead)");
    finish(member, site);
    thread_release(member->team, thread);
    thread->state = thread->is_detached ? THREAD_FREE : THREAD_ENDED;
    thread->result = result;
    Thread *joiner = joiner_of(member->team->threads, thread);
    if (joiner)
        thread_wake(member, joiner);
    longjmp(thread->end_of_job, 1);
}

// Returns 0, or the error of a thread that cannot be joined or detached.
static int claim(Member *member, int64_t site, uint64_t number, Thread **thread) {
    const Threads *threads = member->team->threads;
    opencl_pause(&member->core, site);
    if (number >= (uint64_t)threads->count || threads->all[number]->state == THREAD_FREE)
        return ESRCH;
    *thread = threads->all[number];
    if ((*thread)->job != call_function || (*thread)->is_detached || (*thread)->is_joined)
        return EINVAL;
    return 0;
}

int64_t opencl_join(Core *core, int64_t site, uint64_t number) {
    Member *member = member_of(core);
    Thread *thread;
    int error =
        number == (uint64_t)member->thread_number ? EDEADLK : claim(member, site, number, &thread);
    if (error)
        return error;
    thread->is_joined = true;
    if (thread->state != THREAD_ENDED)
        thread_wait(member, (Wait){WAIT_JOIN, number, .site = site});
    device_acquire(member->device);
    thread->state = THREAD_FREE;
    member->thread->result = thread->result;
    return 0;
}

uint64_t opencl_joined_result(Core *core, int64_t site) {
    (void)site;
    return member_of(core)->thread->result;
}

int64_t opencl_detach(Core *core, int64_t site, uint64_t number) {
    Thread *thread;
    int error = claim(member_of(core), site, number, &thread);
    if (error)
        return error;
    thread->is_detached = true;
    if (thread->state == THREAD_ENDED)
        thread->state = THREAD_FREE;
    return 0;
}

int64_t opencl_thread_number(Core *core, int64_t site) {
    (void)site;
    return member_of(core)->thread_number;
}

int64_t opencl_pe_count(Core *core, int64_t site) {
    (void)site;
    return ts_machine_of(member_of(core)->team->set->plan)->pes_per_cluster;
}
