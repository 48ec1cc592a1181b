#include "models/pe/stream_direct.h"

#include "models/pe/alu.h"
#include "sim/arithmetic.h"

// Goes on until the loop ends (true) or must wait for another task (false). It moves the clock, and
// counts only the waits to send.
static bool advance(Task *core) {
    ts_task *task = CONTAINER_OF(core, ts_task, core);
    Loop *loop = task->loop;
    float *cells = loop->cells;
    const bool fused = task->machine->pe.fma;
    const Action *first = loop->actions, *end = first + loop->action_count;
    const Action *action = first + loop->next;
    Cycle now = core->now, send_cycles = 0;
    int64_t left = loop->left;
    for (;;) {
        if (action->kind == ACTION_RECEIVE) {
            Fifo *fifo = &action->channel->fifo;
            if (fifo_is_empty(fifo)) {
                fifo->blocked_receiver = core;
                break;
            }
            FifoSlot token = *fifo_slot(fifo, fifo->received);
            now = MAX(now, token.cycle);
            cells[action->cell] = token.value;
            fifo_release(fifo, now);
        } else if (action->kind == ACTION_SEND) {
            Fifo *fifo = &action->channel->fifo;
            Route *route = &action->channel->route;
            if (fifo_is_full(fifo)) {
                fifo->blocked_sender = core;
                break;
            }
            Cycle credit = fifo_slot(fifo, fifo->claimed++)->cycle;
            Cycle sent = MAX(now, MAX(credit, route->next_send));
            send_cycles += sent - now;
            now = sent;
            route->next_send = now + route->word_cycles;
            fifo_deliver(fifo, cells[action->cell], now + route->latency);
        } else if (action->kind == ACTION_COMPUTE) {
            const int *operands = action->operands;
            cells[action->cell] = alu_result(action->op, fused, cells[operands[0]],
                                             cells[operands[1]], cells[operands[2]]);
            now += action->compute_cycles + action->memory_cycles;
        } else if (action->kind == ACTION_LOAD) {
            cells[action->cell] = *walk_next(&action->access->walk);
        } else {
            *walk_next(&action->access->walk) = cells[action->cell];
        }
        if (++action == end) {
            action = first;
            if (!--left)
                break;
        }
    }
    core->now = now;
    core->spent[CAUSE_SEND] += send_cycles;
    loop->left = left;
    loop->next = (int)(action - first);
    if (left) {
        core->waiting_for = action->kind == ACTION_SEND ? CAUSE_SEND : CAUSE_RECEIVE;
        core->obstacle = &action->channel->fifo.obstacle;
    }
    return !left;
}

void stream_run_direct(ts_task *task) {
    Task *core = &task->core;
    const Loop *loop = task->loop;
    Cycle compute = loop->left * loop->compute_cycles, memory = loop->left * loop->memory_cycles;
    Cycle start = core->now, send_before = core->spent[CAUSE_SEND];
    if (!advance(core)) {
        core->continuation = advance;
        fiber_suspend(core->fiber);
        core->continuation = NULL;
    }
    Cycle send = core->spent[CAUSE_SEND] - send_before;
    core->spent[CAUSE_COMPUTE] += compute;
    core->spent[CAUSE_MEMORY] += memory;
    core->spent[CAUSE_RECEIVE] += core->now - start - compute - memory - send;
    // Lets the task pause here if it has passed the horizon.
    task_spend(core, CAUSE_COMPUTE, 0);
}
