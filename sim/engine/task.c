#include "sim/engine/task.h"

#include <inttypes.h>
#include <stdio.h>

void task_start(Task *task, Engine *engine, void (*body)(Task *task), Cycle start) {
    task->engine = engine;
    task->body = body;
    task->now = start;
    task->id = (int)engine->tasks->len;
    g_ptr_array_add(engine->tasks, task);
    engine->unfinished++;
    queue_push(&engine->queue, &task->link, start, PHASE_TASK);
}

static void run_body(void *argument) {
    Task *task = argument;
    task->body(task);
}

bool task_open(Task *task) {
    task->fiber = fiber_new(task->engine->stacks, run_body, task, task->id);
    return task->fiber || error_set(&task->engine->error, STATUS_HOST_FAULT,
                                    "no memory for the stack of task %s", task->name);
}

void task_release(Task *task) {
    g_clear_pointer(&task->fiber, fiber_free);
}

static bool stay_away(Task *task) {
    (void)task;
    return false;
}

void task_abandon(Task *task) {
    task->engine->unfinished -= !task->finished;
    task->finished = true;
    task->continuation = stay_away;
}

void task_forget(Task *task) {
    GPtrArray *tasks = task->engine->tasks;
    g_ptr_array_remove_index(tasks, (guint)task->id);
    for (guint i = (guint)task->id; i < tasks->len; i++)
        ((Task *)tasks->pdata[i])->id = (int)i;
}

void task_attend(Task *task, Cause cause, Cycle cycles) {
    const Engine *engine = task->engine;
    Watcher *watcher = engine->options.watcher;
    if (watcher && cycles > 0)
        watcher->task_span(watcher, task, cause, task->now - cycles, task->now);
    if (engine->options.strict || task->now > engine->horizon)
        task_take_turn(task);
}

void task_sleep(Task *task, Cause cause, const Obstacle *obstacle) {
    task_block(task, cause, obstacle);
    task->obstacle = NULL;
    task_wait_until(task, cause, engine_now(task->engine));
}

void task_wake(Task *task, Cycle cycle) {
    Engine *engine = task->engine;
    queue_push(&engine->queue, &task->link, MAX(cycle, engine_now(engine) + 1), PHASE_TASK);
}

void task_fault(Task *task, const char *format, ...) {
    // On the stack, which is dropped whole if an earlier fault ends the run first.
    char cause[4096];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    task_take_turn(task);
    task_fault_at_once(task, cause);
}

void task_fault_at_once(Task *task, const char *cause) {
    Engine *engine = task->engine;
    error_set(&engine->error, STATUS_PROGRAM_FAULT, "task %s on %s, cycle %" PRId64 ": %s",
              task->name, task->place, engine_true_cycle(engine, task->now), cause);
    if (engine->on_fault)
        engine->on_fault(task, g_steal_pointer(&engine->error));
    for (;;)
        fiber_suspend(task->fiber);
}

void task_show_token(const Task *sender, const Task *receiver, int64_t bytes) {
    Watcher *watcher = sender->engine->options.watcher;
    if (watcher && watcher->token)
        watcher->token(watcher, sender, receiver, bytes);
}

void task_show_tracepoint(const Task *task, Tracepoint point) {
    Watcher *watcher = task->engine->options.watcher;
    if (watcher && watcher->tracepoint)
        watcher->tracepoint(watcher, task, &point);
}
