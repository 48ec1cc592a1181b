#include "sim/engine/fifo.h"

#include "sim/arithmetic.h"

#include <string.h>

enum { FIRST_SLOTS = 8 };

static const Task *other_end(const Obstacle *obstacle, const Task *waiter) {
    const FifoEnds *ends = CONTAINER_OF(obstacle, FifoEnds, obstacle);
    return waiter == ends->sender ? ends->receiver : ends->sender;
}

FifoEnds fifo_ends(const char *name, Task *sender, Task *receiver, int64_t depth) {
    return (FifoEnds){sender, receiver, depth, .obstacle = {name, other_end}};
}

static void close_ring(FifoSlot *slots, int64_t count) {
    slots[count - 1].wrap_bytes = ((size_t)count * sizeof *slots) & 0xffffff;
}

static Fifo *fifo_with_slots(FifoEnds *ends, Cycle credit_cycles, int64_t count, Arena *arena) {
    Fifo *fifo = arena_take(arena, sizeof *fifo + (size_t)count * sizeof(FifoSlot));
    fifo->head = fifo->tail = ends->slots = fifo->slots;
    fifo->ends = ends;
    fifo->credit_cycles = MAX(credit_cycles, 1);
    close_ring(fifo->slots, count);
    return fifo;
}

Fifo *fifo_new(FifoEnds *ends, Cycle credit_cycles, Arena *arena) {
    return fifo_with_slots(ends, credit_cycles, ends->depth, arena);
}

Fifo *fifo_new_growing(FifoEnds *ends, Cycle credit_cycles, Arena *arena) {
    ends->arena = ends->depth > FIRST_SLOTS ? arena : NULL;
    return fifo_with_slots(ends, credit_cycles, MIN(ends->depth, FIRST_SLOTS), arena);
}

// Before the last of the first few is claimed, so neither end has gone round yet.
void fifo_grow(Fifo *fifo) {
    FifoEnds *ends = fifo->ends;
    ends->slots = arena_take(g_steal_pointer(&ends->arena), (size_t)ends->depth * sizeof(FifoSlot));
    memcpy(ends->slots, fifo->slots, (FIRST_SLOTS - 1) * sizeof(FifoSlot));
    close_ring(ends->slots, ends->depth);
    fifo->head = ends->slots + (fifo->head - fifo->slots);
    fifo->tail = ends->slots + (fifo->tail - fifo->slots);
}
