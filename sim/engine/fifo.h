// A bounded queue from one task to another. Tokens and credits carry timestamps, so either end
// can run ahead until it is full or empty, and the timing is still exact.
#pragma once

#include "sim/engine/task.h"

typedef enum { SLOT_FREE, SLOT_CLAIMED, SLOT_FULL } SlotState;

enum { FIFO_MAX_DEPTH = 1 << 19 };

typedef struct {
    Cycle cycle; // when its token arrives or, if it is free, when the sender learns of that
    float value;
    unsigned state : 8;       // a SlotState
    unsigned wrap_bytes : 24; // back to the ring's start in its last slot, and 0 in the others
} FifoSlot;

// What a word that passes seldom needs. The fifo's owner keeps it.
typedef struct {
    Task *sender, *receiver;
    int64_t depth;
    Obstacle obstacle;
    FifoSlot *slots;
    Arena *arena; // for the rest of them, if it has only its first few
} FifoEnds;

// A word that passes through a short fifo touches just these two lines of the host's cache.
typedef struct {
    _Alignas(HOST_LINE_BYTES) FifoSlot *head; // the next to be received from
    FifoSlot *tail;                           // the next to be claimed
    Task *blocked_sender, *blocked_receiver;
    FifoEnds *ends;
    Cycle credit_cycles; // at least 1
    // For a sender on a wire: when it may next send, for how long a token holds the wire, and how
    // much longer than a credit it takes to arrive if nothing is in the way.
    Cycle next_send;
    int32_t send_cycles, extra_cycles;
    FifoSlot slots[];
} Fifo;

FifoEnds fifo_ends(const char *name, Task *sender, Task *receiver, int64_t depth);
Fifo *fifo_new(FifoEnds *ends, Cycle credit_cycles, Arena *arena);
// One that takes the room for most of its slots only when it needs them, as few deep ones do. Its
// slots then move, so only the calls below may use it, and a claimed slot is known by its index.
Fifo *fifo_new_growing(FifoEnds *ends, Cycle credit_cycles, Arena *arena);
void fifo_grow(Fifo *fifo);

static inline Cycle fifo_latency(const Fifo *fifo) {
    return fifo->credit_cycles + fifo->extra_cycles;
}

static inline FifoSlot *fifo_after(FifoSlot *slot) {
    return (FifoSlot *)((char *)(slot + 1) - slot->wrap_bytes);
}

static inline void fifo_unblock(Task **blocked) {
    if (*blocked) {
        task_make_ready(*blocked);
        *blocked = NULL;
    }
}

// The sender waits for room for one token.
static inline FifoSlot *fifo_claim(Fifo *fifo) {
    if (G_UNLIKELY(fifo->tail->wrap_bytes && fifo->ends->arena))
        fifo_grow(fifo);
    FifoSlot *slot = fifo->tail;
    if (slot->state != SLOT_FREE) {
        fifo->blocked_sender = fifo->ends->sender;
        task_block(fifo->ends->sender, CAUSE_SEND, &fifo->ends->obstacle);
    }
    slot->state = SLOT_CLAIMED;
    fifo->tail = fifo_after(slot);
    task_wait_until(fifo->ends->sender, CAUSE_SEND, slot->cycle);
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
    fifo->head = fifo_after(slot);
    slot->cycle = now + fifo->credit_cycles;
    slot->state = SLOT_FREE;
    fifo_unblock(&fifo->blocked_sender);
}

static inline float fifo_receive(Fifo *fifo) {
    Task *receiver = fifo->ends->receiver;
    if (fifo->head->state != SLOT_FULL) {
        fifo->blocked_receiver = receiver;
        task_block(receiver, CAUSE_RECEIVE, &fifo->ends->obstacle);
    }
    task_wait_until(receiver, CAUSE_RECEIVE, fifo->head->cycle);
    float value = fifo->head->value;
    fifo_release(fifo, receiver->now);
    return value;
}
