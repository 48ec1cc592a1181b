#include "models/shortcuts/stream_direct.h"

#include "models/pe/alu.h"
#include "sim/arithmetic.h"

// It moves the clock, and counts only the waits to send.
bool stream_advance(ts_task *task) {
    // Each action jumps straight to the next, which the host predicts better than one switch.
    // NOLINTBEGIN(bugprone-macro-parentheses)
#define LABEL(op, result) [op] = &&op,
    static const void *const labels[] = {
        [ACTION_RECEIVE] = &&receive, [ACTION_SEND] = &&send, [ACTION_LOAD] = &&load,
        [ACTION_STORE] = &&store,     [ACTION_END] = &&end,   ALU_EACH_OP(LABEL)};
#define NEXT goto *labels[(++action)->code]
    // NOLINTEND(bugprone-macro-parentheses)
    Task *core = &task->core;
    Cursor *cursor = task->cursor;
    Scalar *cells = cursor->cells;
    const bool fused = cursor->is_fused;
    const Action *action = cursor->next;
    Cycle now = core->now, send_cycles = 0;
    goto *labels[action->code];

receive : {
    Fifo *fifo = action->fifo;
    const FifoSlot *slot = fifo->head;
    if (slot->state != SLOT_FULL)
        goto leave;
    now = MAX(now, slot->cycle);
    cells[action->cell].real = slot->value;
    fifo_release(fifo, now);
    NEXT;
}
send : {
    Fifo *fifo = action->fifo;
    FifoSlot *slot = fifo->tail;
    if (slot->state != SLOT_FREE)
        goto leave;
    send_cycles -= now;
    now = MAX(now, MAX(slot->cycle, fifo->next_send));
    send_cycles += now;
    fifo->next_send = now + fifo->send_cycles;
    fifo->tail = fifo_after(slot);
    fifo_deliver(fifo, slot, cells[action->cell].real, now + fifo_latency(fifo));
    NEXT;
}
load:
    cells[action->cell].real = *walk_next(&action->access->walk);
    NEXT;
store:
    *walk_next(&action->access->walk) = cells[action->cell].real;
    NEXT;
#define COMPUTE(op, result)                                                                        \
    op:                                                                                            \
    cells[action->cell].real =                                                                     \
        alu_result(op, fused, cells[action->operands[0]].real, cells[action->operands[1]].real,    \
                   cells[action->operands[2]].real);                                               \
    now += action->compute_cycles + action->memory_cycles;                                         \
    NEXT;
    ALU_EACH_OP(COMPUTE)
end:
    action = cursor->first;
    if (--cursor->left != cursor->stop)
        goto *labels[action->code];
leave:
    core->now = now;
    cursor->send_cycles += send_cycles;
    cursor->next = action;
    return cursor->left == cursor->stop;
}

static void block(Task *core, const Action *action) {
    Fifo *fifo = action->fifo;
    if (action->kind == ACTION_SEND)
        fifo->blocked_sender = core;
    else
        fifo->blocked_receiver = core;
    core->waiting_for = action->kind == ACTION_SEND ? CAUSE_SEND : CAUSE_RECEIVE;
    core->obstacle = &fifo->ends->obstacle;
}

static bool resume(Task *core) {
    enum { LEASH_CYCLES = 4 };
    ts_task *task = CONTAINER_OF(core, ts_task, core);
    Cursor *cursor = task->cursor;
    if (cursor->stop && core->now > engine_now(core->engine) + LEASH_CYCLES) {
        queue_push(&core->engine->queue, &core->link, core->now, PHASE_TASK);
        return false;
    }
    while (cursor->left && stream_advance(task))
        cursor->stop = 0;
    if (cursor->left)
        block(core, cursor->next);
    return !cursor->left;
}

// The loop's own cycles are counted at once. Whatever else it takes, but to send, is to receive.
void stream_begin_direct(ts_task *task) {
    Task *core = &task->core;
    Loop *loop = task->loop;
    for (const Action *action = loop->actions; action->code != ACTION_END; action++) {
        if (action_is_transfer(action))
            ++*action_uses(action);
        if (action->kind == ACTION_SEND)
            action_channel(action)->route.sent_words += loop->count;
    }
    core->spent[CAUSE_COMPUTE] += loop->count * loop->compute_cycles;
    core->spent[CAUSE_MEMORY] += loop->count * loop->memory_cycles;
    loop->counted_cycles = core->now + loop->count * (loop->compute_cycles + loop->memory_cycles);
    *task->cursor = (Cursor){loop->count, .next = loop->actions, .first = loop->actions,
                             .is_fused = task->machine->pe.fma};
    core->continuation = resume;
}

void stream_end_direct(ts_task *task) {
    Task *core = &task->core;
    if (!resume(core))
        fiber_suspend(core->fiber);
    core->continuation = NULL;
    const Loop *loop = task->loop;
    const Cursor *cursor = task->cursor;
    for (const Action *action = loop->actions; action->code != ACTION_END; action++)
        if (action_is_transfer(action))
            *action_uses(action) = 0;
    core->spent[CAUSE_SEND] += cursor->send_cycles;
    core->spent[CAUSE_RECEIVE] += core->now - cursor->send_cycles - loop->counted_cycles;
    // Lets the task pause here if it has passed the horizon.
    task_spend(core, CAUSE_COMPUTE, 0);
}
