// A bounded queue from one task to another. Tokens and credits carry timestamps, so either end
// can run ahead until it is full or empty, and the timing is still exact.
#pragma once

#include "sim/engine/task.h"

typedef struct {
    Cycle cycle; // when its token arrives or, if it is empty, when the sender learns of that
    float value;
} FifoSlot;

typedef struct {
    FifoSlot *slots;
    uint64_t claimed, delivered, received; // tokens so far
    uint64_t depth, mask;
    Cycle credit_cycles; // at least 1
    Task *blocked_sender, *blocked_receiver;
    Task *sender, *receiver;
    Obstacle obstacle;
} Fifo;

void fifo_init(Fifo *fifo, const char *name, Task *sender, Task *receiver, int64_t depth,
               Cycle credit_cycles);
void fifo_clear(Fifo *fifo);

static inline bool fifo_is_full(const Fifo *fifo) {
    return fifo->claimed - fifo->received == fifo->depth;
}

static inline bool fifo_is_empty(const Fifo *fifo) {
    return fifo->delivered == fifo->received;
}

static inline FifoSlot *fifo_slot(const Fifo *fifo, uint64_t token) {
    return &fifo->slots[token & fifo->mask];
}

static inline void fifo_unblock(Task **blocked) {
    if (*blocked) {
        task_make_ready(*blocked);
        *blocked = NULL;
    }
}

// The sender waits for room for one token.
static inline void fifo_claim(Fifo *fifo) {
    if (fifo_is_full(fifo)) {
        fifo->blocked_sender = fifo->sender;
        task_block(fifo->sender, CAUSE_SEND, &fifo->obstacle);
    }
    task_wait_until(fifo->sender, CAUSE_SEND, fifo_slot(fifo, fifo->claimed++)->cycle);
}

// Fills the oldest claim. `arrival` is later than both the sender's clock and global time.
static inline void fifo_deliver(Fifo *fifo, float value, Cycle arrival) {
    *fifo_slot(fifo, fifo->delivered++) = (FifoSlot){arrival, value};
    fifo_unblock(&fifo->blocked_receiver);
}

// Frees the oldest token's room, at the receiver's time `now`.
static inline void fifo_release(Fifo *fifo, Cycle now) {
    fifo_slot(fifo, fifo->received++ + fifo->depth)->cycle = now + fifo->credit_cycles;
    fifo_unblock(&fifo->blocked_sender);
}

static inline float fifo_receive(Fifo *fifo) {
    if (fifo_is_empty(fifo)) {
        fifo->blocked_receiver = fifo->receiver;
        task_block(fifo->receiver, CAUSE_RECEIVE, &fifo->obstacle);
    }
    FifoSlot token = *fifo_slot(fifo, fifo->received);
    task_wait_until(fifo->receiver, CAUSE_RECEIVE, token.cycle);
    fifo_release(fifo, fifo->receiver->now);
    return token.value;
}
