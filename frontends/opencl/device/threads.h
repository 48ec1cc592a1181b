// The threads of a cluster, in native mode. Each stays on the PE that had the fewest when it
// started. A PE runs its threads in turn, and sleeps when none is ready. Waking one is a signal
// from PE to PE, which takes as long as a barrier.
//
// OpenMP and Pthreads are C, in library/runtime/, which calls lifetimes.c and waits.c.
#pragma once

#include "frontends/opencl/device/team.h"

#include <setjmp.h>

typedef enum {
    THREAD_FREE,
    THREAD_RUNNABLE,
    THREAD_WAITING,
    THREAD_PARKED, // a helper between forks, or the kernel's own thread between launches
    THREAD_ENDED,  // and not yet joined
} ThreadState;

typedef struct {
    int reason;     // a WAIT_ of calls.h
    uint64_t key;   // a pointer of the kernel's, or the number of a thread
    uint32_t count; // that the counter is to reach
    int64_t site;
} Wait;

struct Thread {
    int number; // the kernel's own is 0
    ThreadState state;
    Member *member;
    Stack stack;   // while it is not running
    int64_t ready; // the cycle from which it can run
    Thread *next_ready;
    Wait wait;

    void (*job)(Member *member);
    uint64_t function, arguments[2], result;
    bool is_detached, is_joined;
    Thread *leader;      // whose forks it helps with
    Thread *next_helper; // of its leader; a leader's is its first
    int64_t unfinished;  // helpers of its present fork

    DeviceFiber *fiber;
    jmp_buf end_of_job;
};

struct Threads {
    Thread *all[MOST_THREADS];
    int count, runnable;
    int64_t launches_ended;
    bool *is_stack_taken; // for each of those in the scratchpad
};

// ---- scheduler.c ----

// Every PE of the team calls it, for each launch. `job` is run by the kernel's own thread. It
// returns when that has ended, and no other thread can run.
void threads_run(Member *member, int64_t launch, void (*job)(Member *member));

// These are called by the running thread, in its PE's turn.
// A thread that is not yet running, or NULL if there is no room for another.
Thread *thread_new(Member *member, int64_t stack_bytes);
// Ends the thread's claim on its stack, and on its helpers.
void thread_release(Team *team, Thread *thread);
void thread_start(Member *member, Thread *thread, int64_t site);
void thread_wake(Member *member, Thread *thread);
// Lets the PE go, until the thread is woken.
void thread_wait(Member *member, Wait wait);
// The last to come to a barrier goes on with the others.
void thread_wait_for_signal(Member *member, int64_t site);

// ---- deadlock.c ----

// When no thread can run.
_Noreturn void deadlock_fault(Member *member);
