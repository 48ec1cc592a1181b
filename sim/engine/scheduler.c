#include "sim/engine/scheduler.h"

#include "sim/arithmetic.h"
#include "sim/engine/deadlock.h"
#include "sim/engine/resource.h"
#include "sim/engine/task.h"

#include <inttypes.h>
#include <stdlib.h>

Engine *engine_new(EngineOptions options) {
    Engine *engine = g_new0(Engine, 1);
    engine->options = options;
    engine->has_user_limit = options.max_cycles > 0;
    if (options.max_cycles <= 0 || options.max_cycles > CYCLE_LIMIT)
        engine->options.max_cycles = CYCLE_LIMIT;
    engine->tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_release);
    engine->resources = g_ptr_array_new_with_free_func((GDestroyNotify)resource_clear);
    engine->turns = g_ptr_array_new();
    queue_init(&engine->queue);
    return engine;
}

void engine_free(Engine *engine) {
    g_ptr_array_unref(engine->tasks);
    g_clear_pointer(&engine->spare_fibers, g_ptr_array_unref);
    g_ptr_array_unref(engine->resources);
    g_ptr_array_unref(engine->turns);
    arena_clear(&engine->arena);
    g_clear_error(&engine->error);
    queue_clear(&engine->queue);
    g_free(engine);
}

static void fire_phase(Engine *engine, Phase phase) {
    for (Event *event; !engine->error && (event = queue_pop(&engine->queue, phase));)
        event->fire(event);
}

// No function returns between one task and the next: see stack_switch.
__attribute__((always_inline)) static inline void resume(Task *task) {
    if ((task->continuation && !task->continuation(task)) || (!task->fiber && !task_open(task)) ||
        fiber_resume(task->fiber))
        return;
    task->finished = true;
    task->engine->unfinished--;
    task_release(task);
}

static int compare_ids(const void *a, const void *b) {
    return (*(Task *const *)a)->id - (*(Task *const *)b)->id;
}

static void give_turns(Engine *engine) {
    enum { MOST_INSERTED = 48 };
    if (engine->turns->len < engine->tasks->len)
        g_ptr_array_set_size(engine->turns, (gint)engine->tasks->len);
    Task **turns = (Task **)engine->turns->pdata;
    size_t count = 0;
    for (Event *event; (event = queue_pop(&engine->queue, PHASE_TASK)); count++) {
        Task *task = CONTAINER_OF(event, Task, link);
        size_t at = count;
        for (; count < MOST_INSERTED && at > 0 && turns[at - 1]->id > task->id; at--)
            turns[at] = turns[at - 1];
        turns[at] = task;
    }
    if (count > MOST_INSERTED)
        qsort(turns, count, sizeof *turns, compare_ids);
    for (size_t i = 0; i < count && !engine->error; i++)
        resume(turns[i]);
}

static void run_ahead(Engine *engine) {
    for (Event *event; !engine->error && (event = engine->ready);) {
        engine->ready = event->next;
        resume(CONTAINER_OF(event, Task, link));
    }
}

static EngineState pass_limit(Engine *engine) {
    error_set(&engine->error, STATUS_PROGRAM_FAULT,
              "the run has not ended after %" PRId64
              " cycles (raise --max-cycles, or the key max_cycles, if it needs more)",
              engine_true_cycle(engine, engine->options.max_cycles));
    return ENGINE_FAILED;
}

static EngineState conclude(Engine *engine) {
    for (guint i = 0; i < engine->tasks->len; i++)
        engine->end = MAX(engine->end, ((Task *)engine->tasks->pdata[i])->now);
    for (guint i = 0; i < engine->resources->len; i++)
        engine->end = MAX(engine->end, resource_idle_from(engine->resources->pdata[i]));
    if (engine->end > engine->options.max_cycles)
        return pass_limit(engine);
    engine->end = engine_true_cycle(engine, engine->end);
    if (engine->unfinished == 0)
        return ENGINE_FINISHED;
    deadlock_report(engine);
    return ENGINE_FAILED;
}

EngineState engine_run(Engine *engine, Cycle until) {
    engine_pause_at(engine, until - engine->skipped_cycles);
    while (!engine->error) {
        Cycle next = queue_next_cycle(&engine->queue);
        if (next == CYCLE_NEVER)
            return conclude(engine);
        if (next > engine->options.max_cycles && engine->unfinished > 0)
            return pass_limit(engine);
        if (next > engine->until)
            return ENGINE_PAUSED;
        queue_advance(&engine->queue, next);
        fire_phase(engine, PHASE_ARRIVE);
        if (!engine->error)
            give_turns(engine);
        fire_phase(engine, PHASE_ARBITRATE);
        run_ahead(engine);
    }
    return ENGINE_FAILED;
}
