#include "sim/engine/activity.h"

#include "sim/engine/task.h"

const char *cause_name(Cause cause) {
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_COMPUTE] = "compute", [CAUSE_OVERHEAD] = "overhead",
        [CAUSE_MEMORY] = "memory",   [CAUSE_BANK_CONFLICT] = "bank_conflict",
        [CAUSE_DDR] = "ddr",         [CAUSE_DMA] = "dma",
        [CAUSE_RECEIVE] = "receive", [CAUSE_SEND] = "send",
        [CAUSE_BARRIER] = "barrier", [CAUSE_IDLE] = "idle",
    };
    return names[cause];
}

void activity_token(const Task *sender, const Task *receiver, int64_t bytes) {
    Watcher *watcher = sender->engine->options.watcher;
    if (watcher && watcher->token)
        watcher->token(watcher, sender, receiver, bytes);
}

void activity_tracepoint(const Task *task, Tracepoint point) {
    Watcher *watcher = task->engine->options.watcher;
    if (watcher && watcher->tracepoint)
        watcher->tracepoint(watcher, task, &point);
}
