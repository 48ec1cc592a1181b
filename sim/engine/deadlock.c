#include "sim/engine/deadlock.h"

#include <inttypes.h>

static const Task *blocker_of(const Task *task) {
    return task->obstacle->blocker ? task->obstacle->blocker(task->obstacle, task) : NULL;
}

GPtrArray *deadlock_waiters(const Engine *engine) {
    const Task *task = NULL;
    for (guint i = 0; i < engine->tasks->len && (!task || task->finished); i++)
        task = engine->tasks->pdata[i];
    GPtrArray *chain = g_ptr_array_new();
    g_autofree guint *position = g_new0(guint, engine->tasks->len);
    for (; task && !task->finished && !position[task->id]; task = blocker_of(task)) {
        g_ptr_array_add(chain, (void *)task);
        position[task->id] = chain->len;
    }
    // Those that merely lead into a cycle are not its cause.
    if (task && position[task->id])
        g_ptr_array_remove_range(chain, 0, position[task->id] - 1);
    return chain;
}

static const char *verb_of(Cause cause) {
    return cause == CAUSE_RECEIVE ? "to receive on" : cause == CAUSE_SEND ? "to send on" : "at";
}

void deadlock_report(Engine *engine) {
    enum { MOST_SHOWN = 16 };
    g_autoptr(GPtrArray) chain = deadlock_waiters(engine);
    g_autoptr(GString) text = g_string_new(NULL);
    guint skipped = chain->len > MOST_SHOWN ? chain->len - MOST_SHOWN : 0;
    if (skipped)
        g_string_append_printf(text, "\n  (%u more tasks wait in line)", skipped);
    for (guint i = skipped; i < chain->len; i++) {
        const Task *task = chain->pdata[i], *blocker = blocker_of(task);
        g_string_append_printf(text, "\n  %s on %s has waited since cycle %" PRId64 " %s '%s'",
                               task->name, task->place, engine_true_cycle(engine, task->now),
                               verb_of(task->waiting_for), task->obstacle->name);
        if (blocker)
            g_string_append_printf(text, ", for %s%s", blocker->name,
                                   blocker->finished ? ", which has finished" : "");
    }
    error_set(&engine->error, STATUS_PROGRAM_FAULT,
              "deadlock at cycle %" PRId64 ", with %d of %u tasks blocked:%s", engine->end,
              engine->unfinished, engine->tasks->len, text->str);
}
