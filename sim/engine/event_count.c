#include "sim/engine/event_count.h"

void event_count_advance(EventCount *count, int64_t amount) {
    count->value += amount;
    while (count->waiters && count->waiters->threshold <= count->value) {
        CountWaiter *waiter = count->waiters;
        count->waiters = waiter->next;
        engine_schedule(count->engine, &waiter->event,
                        engine_now(count->engine) + count->latency_cycles, waiter->reached);
    }
}

void event_count_await(EventCount *count, CountWaiter *waiter) {
    CountWaiter **place = &count->waiters;
    while (*place && (*place)->threshold <= waiter->threshold)
        place = &(*place)->next;
    waiter->next = *place;
    *place = waiter;
}
