// Commands, from their enqueueing to their end, and the host's waits, in which the chip runs.
//
//     queued --(all that it follows has ended)--> submitted --> running --> complete, or failed
//
// Commands are submitted as soon as they can be, so there is nothing to flush.
#pragma once

#include "api/opencl/callbacks.h"

// What a command has the chip do. A transfer and a launch each begin with one.
typedef struct Work {
    // Hands it to the chip. commands_note_end follows, at once or from an event.
    void (*submit)(struct Work *work);
    // Then, with the engine paused: sets the event's start and end, and returns its status.
    cl_int (*conclude)(struct Work *work);
    void (*free)(struct Work *work);
    cl_event event;
    const Cycle *start; // where the chip notes it; NULL until it is submitted
} Work;

// What all clEnqueue calls take.
typedef struct {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event; // may be NULL
    cl_command_type type;
    bool blocks;
} Enqueueing;

// The queue and the wait list.
cl_int commands_check(const Enqueueing *how);
// Takes the work, which is NULL for a command that only takes its place in the order.
cl_int commands_enqueue(const Enqueueing *how, Work *work);
// Does work that belongs to no queue, and waits for it.
void commands_run(cl_context context, cl_command_type type, Work *work);
void commands_note_end(Work *work);

// With one reference.
cl_event commands_new_event(cl_context context, cl_command_type type, cl_int status);
// Its followers go on, and its callbacks fall due.
void commands_end_event(cl_event event, cl_int status);
void commands_add_callback(cl_event event, Callback callback);
// Says that a callback of another kind waits for commands to end, or no longer does.
void commands_count_awaited(int change);
// While one is under way, the program is busy and is not waiting for a callback.
void commands_count_builds(int change);

typedef bool Condition(const void *subject);
// Runs the chip until the condition holds, and sleeps while only another thread can bring it about.
void commands_wait(Condition *is_over, const void *subject);
void commands_wait_for(cl_event event);
// The host asks after the event, and has presumably waited a little since it last did.
void commands_poll(cl_event event);
// Whether the chip has anything to do.
bool commands_are_under_way(void);
