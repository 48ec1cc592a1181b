#include "sim/engine/fifo.h"

#include "sim/arithmetic.h"

static const Task *other_end(const Obstacle *obstacle, const Task *waiter) {
    const Fifo *fifo = CONTAINER_OF(obstacle, Fifo, obstacle);
    return waiter == fifo->sender ? fifo->receiver : fifo->sender;
}

void fifo_init(Fifo *fifo, const char *name, Task *sender, Task *receiver, int64_t depth,
               Cycle credit_cycles, Arena *arena) {
    FifoSlot *slots = (size_t)depth <= G_N_ELEMENTS(fifo->few_slots)
                          ? fifo->few_slots
                          : arena_take(arena, (size_t)depth * sizeof(FifoSlot));
    *fifo = (Fifo){
        .head = slots,
        .tail = slots,
        .depth = depth,
        .credit_cycles = MAX(credit_cycles, 1),
        .sender = sender,
        .receiver = receiver,
        .obstacle = {name, other_end},
    };
    slots[depth - 1].wrap_bytes = ((size_t)depth * sizeof *slots) & 0xffffff;
}
