#include "sim/engine/queue.h"

typedef struct {
    Cycle cycle;
    uint64_t serial;
    Phase phase;
    Event *event;
} FarEvent;

void queue_init(Queue *queue) {
    queue->overflow = g_array_new(false, false, sizeof(FarEvent));
}

void queue_clear(Queue *queue) {
    g_array_unref(queue->overflow);
}

static FarEvent *heap_of(const Queue *queue) {
    return (FarEvent *)(void *)queue->overflow->data;
}

static bool is_earlier(const FarEvent *a, const FarEvent *b) {
    return a->cycle != b->cycle ? a->cycle < b->cycle : a->serial < b->serial;
}

void queue_push_far(Queue *queue, Event *event, Cycle cycle, Phase phase) {
    FarEvent entry = {cycle, queue->overflow_serial++, phase, event};
    guint at = queue->overflow->len;
    g_array_append_val(queue->overflow, entry);
    FarEvent *heap = heap_of(queue);
    for (; at > 0 && is_earlier(&entry, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static FarEvent pop_far(Queue *queue) {
    FarEvent *heap = heap_of(queue);
    guint count = queue->overflow->len - 1, at = 0;
    FarEvent top = heap[0], moved = heap[count];
    for (guint child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && is_earlier(&heap[child + 1], &heap[child]))
            child++;
        if (!is_earlier(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    g_array_set_size(queue->overflow, count);
    return top;
}

Cycle queue_next_cycle(Queue *queue) {
    uint64_t slot = (uint64_t)queue->now % WHEEL_CYCLES;
    const EventList *lists = queue->wheel[slot];
    if (lists[PHASE_ARRIVE].first || lists[PHASE_TASK].first || lists[PHASE_ARBITRATE].first)
        return queue->now;
    queue->occupied[slot / 64] &= ~(UINT64_C(1) << (slot % 64));
    for (uint64_t ahead = 0; ahead < WHEEL_CYCLES;) {
        uint64_t at = (slot + ahead) % WHEEL_CYCLES;
        uint64_t bits = queue->occupied[at / 64] >> (at % 64);
        if (bits)
            return queue->now + (Cycle)ahead + __builtin_ctzll(bits);
        ahead += 64 - at % 64;
    }
    return queue->overflow->len ? heap_of(queue)->cycle : CYCLE_NEVER;
}

void queue_advance(Queue *queue, Cycle cycle) {
    queue->now = cycle;
    // Moving them as soon as they are in reach keeps them ahead of events that are pushed later.
    while (queue->overflow->len && heap_of(queue)->cycle - cycle < WHEEL_CYCLES) {
        FarEvent entry = pop_far(queue);
        queue_push(queue, entry.event, entry.cycle, entry.phase);
    }
}

static int compare_far_events(const void *a, const void *b) {
    return is_earlier(b, a) - is_earlier(a, b);
}

void queue_for_each(const Queue *queue, EventVisitor *visit, void *context) {
    for (Cycle cycle = queue->now; cycle < queue->now + WHEEL_CYCLES; cycle++) {
        const EventList *lists = queue->wheel[cycle % WHEEL_CYCLES];
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            for (const Event *event = lists[phase].first; event; event = event->next)
                visit(event, cycle, phase, context);
    }
    g_autoptr(GArray) far = g_array_copy(queue->overflow);
    g_array_sort(far, compare_far_events);
    for (guint i = 0; i < far->len; i++) {
        const FarEvent *entry = &g_array_index(far, FarEvent, i);
        visit(entry->event, entry->cycle, entry->phase, context);
    }
}

bool queue_has_any(const Queue *queue, Phase phase,
                   bool (*test)(const Event *event, const void *context), const void *context) {
    for (int slot = 0; slot < WHEEL_CYCLES; slot++)
        for (const Event *event = queue->wheel[slot][phase].first; event; event = event->next)
            if (test(event, context))
                return true;
    for (guint i = 0; i < queue->overflow->len; i++)
        if (heap_of(queue)[i].phase == phase && test(heap_of(queue)[i].event, context))
            return true;
    return false;
}
