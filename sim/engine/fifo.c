#include "sim/engine/fifo.h"

#include "sim/arithmetic.h"

static const Task *other_end(const Obstacle *obstacle, const Task *waiter) {
    const Fifo *fifo = CONTAINER_OF(obstacle, Fifo, obstacle);
    return waiter == fifo->sender ? fifo->receiver : fifo->sender;
}

void fifo_init(Fifo *fifo, const char *name, Task *sender, Task *receiver, int64_t depth,
               Cycle credit_cycles) {
    uint64_t slots = 1;
    while (slots < (uint64_t)depth)
        slots *= 2;
    *fifo = (Fifo){
        .slots = g_new0(FifoSlot, slots),
        .depth = (uint64_t)depth,
        .mask = slots - 1,
        .credit_cycles = MAX(credit_cycles, 1),
        .sender = sender,
        .receiver = receiver,
        .obstacle = {name, other_end},
    };
}

void fifo_clear(Fifo *fifo) {
    g_clear_pointer(&fifo->slots, g_free);
}
