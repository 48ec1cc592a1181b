// A bounded queue from one task to another. Tokens and credits carry timestamps, so either end
// can run ahead until it is full or empty, and the timing is still exact.
#pragma once

#include "sim/engine/task.h"

typedef enum { SLOT_FREE, SLOT_CLAIMED, SLOT_FULL } SlotState;

typedef struct FifoSlot {
    Cycle cycle; // when its token arrives or, if it is free, when the sender learns of that
    float value;
    SlotState state;
    struct FifoSlot *next; // round the ring
} FifoSlot;

typedef struct {
    FifoSlot *head, *tail; // the next to be received from, and the next to be claimed
    Task *blocked_sender, *blocked_receiver;
    Cycle credit_cycles; // at least 1
    int64_t depth;
    FifoSlot *slots;
    Task *sender, *receiver;
    Obstacle obstacle;
    FifoSlot few_slots[4]; // used if they are enough, so that the host finds them close by
} Fifo;

void fifo_init(Fifo *fifo, const char *name, Task *sender, Task *receiver, int64_t depth,
               Cycle credit_cycles);
void fifo_clear(Fifo *fifo);

static inline void fifo_unblock(Task **blocked) {
    if (*blocked) {
        task_make_ready(*blocked);
        *blocked = NULL;
    }
}

// The sender waits for room for one token.
static inline FifoSlot *fifo_claim(Fifo *fifo) {
    FifoSlot *slot = fifo->tail;
    if (slot->state != SLOT_FREE) {
        fifo->blocked_sender = fifo->sender;
        task_block(fifo->sender, CAUSE_SEND, &fifo->obstacle);
    }
    slot->state = SLOT_CLAIMED;
    fifo->tail = slot->next;
    task_wait_until(fifo->sender, CAUSE_SEND, slot->cycle);
    return slot;
}

// Fills a claimed slot. `arrival` is later than both the sender's clock and global time. Tokens are
// received in the order of their claims, whatever the order in which they are delivered.
static inline void fifo_deliver(Fifo *fifo, FifoSlot *slot, float value, Cycle arrival) {
    slot->cycle = arrival;
    slot->value = value;
    slot->state = SLOT_FULL;
    if (fifo->blocked_receiver && slot == fifo->head)
        fifo_unblock(&fifo->blocked_receiver);
}

// Frees the oldest token's room, at the receiver's time `now`.
static inline void fifo_release(Fifo *fifo, Cycle now) {
    FifoSlot *slot = fifo->head;
    fifo->head = slot->next;
    slot->cycle = now + fifo->credit_cycles;
    slot->state = SLOT_FREE;
    fifo_unblock(&fifo->blocked_sender);
}

static inline float fifo_receive(Fifo *fifo) {
    const FifoSlot *slot = fifo->head;
    if (slot->state != SLOT_FULL) {
        fifo->blocked_receiver = fifo->receiver;
        task_block(fifo->receiver, CAUSE_RECEIVE, &fifo->obstacle);
    }
    task_wait_until(fifo->receiver, CAUSE_RECEIVE, slot->cycle);
    fifo_release(fifo, fifo->receiver->now);
    return slot->value;
}
