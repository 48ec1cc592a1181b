#include "sim/engine/fifo.h"

#include "sim/arithmetic.h"

static const Task *other_end(const Obstacle *obstacle, const Task *waiter) {
    const FifoEnds *ends = CONTAINER_OF(obstacle, FifoEnds, obstacle);
    return waiter == ends->sender ? ends->receiver : ends->sender;
}

FifoEnds fifo_ends(const char *name, Task *sender, Task *receiver, int64_t depth) {
    return (FifoEnds){sender, receiver, depth, {name, other_end}};
}

Fifo *fifo_new(FifoEnds *ends, Cycle credit_cycles, Arena *arena) {
    size_t bytes = (size_t)ends->depth * sizeof(FifoSlot);
    Fifo *fifo = arena_take(arena, sizeof *fifo + bytes);
    fifo->head = fifo->tail = fifo->slots;
    fifo->ends = ends;
    fifo->credit_cycles = MAX(credit_cycles, 1);
    fifo->slots[ends->depth - 1].wrap_bytes = bytes & 0xffffff;
    return fifo;
}
