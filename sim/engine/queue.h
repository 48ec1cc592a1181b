// The event queue: a timing wheel for the near future, and a sorted overflow for the rest.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef int64_t Cycle;
#define CYCLE_NEVER INT64_MAX

// The order within one cycle.
typedef enum {
    PHASE_ARRIVE,    // things that were under way land
    PHASE_TASK,      // tasks take their turns, in order of their ids
    PHASE_ARBITRATE, // resources choose among all that has asked for them
    PHASE_COUNT,
} Phase;

// Embedded in whatever it belongs to. It can be in the queue once at a time.
typedef struct Event {
    struct Event *next;
    void (*fire)(struct Event *event);
} Event;

enum { WHEEL_CYCLES = 4096 };

typedef struct {
    Event *first, *last;
} EventList;

typedef struct {
    Cycle now;
    uint64_t occupied[WHEEL_CYCLES / 64];
    EventList wheel[WHEEL_CYCLES][PHASE_COUNT];
    GArray *overflow; // a binary heap
    uint64_t overflow_serial;
} Queue;

void queue_init(Queue *queue);
void queue_clear(Queue *queue);
void queue_push_far(Queue *queue, Event *event, Cycle cycle, Phase phase);

static inline void event_list_append(EventList *list, Event *event) {
    event->next = NULL;
    if (list->first)
        list->last->next = event;
    else
        list->first = event;
    list->last = event;
}

static inline Event *event_list_pop(EventList *list) {
    Event *event = list->first;
    if (event) {
        list->first = event->next;
        __builtin_prefetch(list->first);
    }
    return event;
}

// Events of one cycle and phase leave in the order in which they came.
static inline void queue_push(Queue *queue, Event *event, Cycle cycle, Phase phase) {
    if (cycle - queue->now >= WHEEL_CYCLES) {
        queue_push_far(queue, event, cycle, phase);
        return;
    }
    uint64_t slot = (uint64_t)cycle % WHEEL_CYCLES;
    queue->occupied[slot / 64] |= UINT64_C(1) << (slot % 64);
    event_list_append(&queue->wheel[slot][phase], event);
}

// The next event of the present cycle in that phase, or NULL.
static inline Event *queue_pop(Queue *queue, Phase phase) {
    return event_list_pop(&queue->wheel[(uint64_t)queue->now % WHEEL_CYCLES][phase]);
}

// The earliest cycle that has an event, or CYCLE_NEVER.
Cycle queue_next_cycle(Queue *queue);
void queue_advance(Queue *queue, Cycle cycle);
typedef void EventVisitor(const Event *event, Cycle cycle, Phase phase, void *context);
// In the order in which they will leave, if no more come.
void queue_for_each(const Queue *queue, EventVisitor *visit, void *context);
// Whether any event of the phase passes the test. It looks at them all, and so is slow.
bool queue_has_any(const Queue *queue, Phase phase,
                   bool (*test)(const Event *event, const void *context), const void *context);
