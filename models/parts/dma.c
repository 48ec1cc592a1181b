#include "models/parts/dma.h"

#include "models/parts/memory_access.h"
#include "sim/arithmetic.h"

typedef struct Dma Dma;

typedef struct {
    Event event;
    bool is_scheduled;
    Dma *dma;
    Resource *resource;
    DmaJob *job; // NULL when it is idle
    RegionCursor to, from;
    int64_t packets_under_way;
} Thread;

struct Dma {
    Chip *chip;
    int cluster, network;
    Resource *replies;         // made when first used
    EventList queue, overflow; // the issuers of jobs in the overflow are stalled
    int64_t queued_jobs;
    EventList spare_parts;
    Thread threads[];
};

typedef struct {
    Packet packet;
    Thread *thread;
    DmaJob *job;
    int64_t bytes;
    MemoryAccess to, from;
} Part;

static Engine *engine_of(const Thread *thread) {
    return thread->dma->chip->engine;
}

// What its resources' names start with.
static char *name_of(const Dma *dma) {
    return dma->chip->machine->noc.networks > 1
               ? g_strdup_printf("cluster%d.noc%d", dma->cluster, dma->network)
               : g_strdup_printf("cluster%d", dma->cluster);
}

static Dma *dma_of(Chip *chip, int cluster, int network) {
    Dma **slot = &chip->dmas[network * chip->machine->clusters + cluster];
    if (*slot)
        return *slot;
    int threads = (int)chip->machine->dma.threads;
    Dma *dma = *slot = chip_memory(chip, sizeof(Dma) + (size_t)threads * sizeof(Thread));
    *dma = (Dma){chip, cluster, .network = network};
    g_autofree char *name = name_of(dma);
    for (int i = 0; i < threads; i++) {
        dma->threads[i].dma = dma;
        dma->threads[i].resource =
            resource_new(chip->engine, "dma", cluster, network * threads + i, "%s.dma%d", name, i);
    }
    return dma;
}

// Where a packet's worth of a job is read or written.
static MemoryAccess side_at(const Chip *chip, const DmaJob *job, RegionCursor cursor) {
    if (job->ddr_channel && cursor.region->buffer->at.memory == MEMORY_DDR)
        return (MemoryAccess){cursor, .ddr_channel = job->ddr_channel, .node = job->ddr_node};
    return memory_access_at(chip, cursor);
}

static bool is_scratchpad_of(const MemoryAccess *side, int cluster) {
    return !side->ddr_channel && side->node == cluster;
}

static void submit(const Part *part, MemoryAccess *side, bool writes,
                   void (*served)(MemoryAccess *side, Cycle end)) {
    side->bytes = part->bytes;
    side->writes = writes;
    side->served = served;
    memory_access_submit(part->thread->dma->chip, side);
}

// Goes on to `packet.arrive` at once if the way is local, or else when it has crossed the NoC.
static void travel(Part *part, bool is_local, Packet packet) {
    part->packet = packet;
    part->packet.network = part->job->network;
    if (is_local)
        packet.arrive(&part->packet);
    else
        noc_send(part->thread->dma->chip->noc, &part->packet);
}

// Whether its data answers a request, and is not sent unasked.
static bool is_read(const Part *part) {
    int cluster = part->thread->dma->cluster;
    return is_scratchpad_of(&part->to, cluster) || !is_scratchpad_of(&part->from, cluster);
}

static bool stays_in_cluster(const Part *part) {
    return !part->from.ddr_channel && is_scratchpad_of(&part->to, part->from.node) &&
           !part->thread->dma->chip->machine->dma.loopback;
}

// For the part and its header, which says no more on a wider link. A rate of 0 is no limit.
static double cycles_at(const Part *part, double bytes_per_cycle) {
    enum { HEADER_BYTES = 32 };
    return bytes_per_cycle > 0 ? (double)(part->bytes + HEADER_BYTES) / bytes_per_cycle : 0;
}

// Returns when the cluster that holds the part has had time to answer.
static Cycle answer(const Part *part) {
    Chip *chip = part->thread->dma->chip;
    const DmaSpec *spec = &chip->machine->dma;
    if (spec->reply_bytes_per_cycle == 0 || part->from.ddr_channel || !is_read(part))
        return 0;
    Dma *dma = dma_of(chip, part->from.node, part->job->network);
    if (!dma->replies) {
        g_autofree char *name = name_of(dma);
        int number = (int)spec->threads * chip->machine->noc.networks + dma->network;
        dma->replies = resource_new(chip->engine, "dma", dma->cluster, number, "%s.replies", name);
    }
    return resource_use_fraction(dma->replies, engine_now(chip->engine),
                                 cycles_at(part, spec->reply_bytes_per_cycle), part->bytes);
}

static void land_if_complete(DmaJob *job) {
    if (job->unsent_bytes || job->packets_under_way)
        return;
    if (job->to.buffer->data)
        region_copy(&job->to, &job->from);
    job->landed(job);
}

static void work(Event *event);

static void schedule(Thread *thread) {
    if (thread->is_scheduled || !thread->job)
        return;
    thread->is_scheduled = true;
    engine_schedule(engine_of(thread), &thread->event, thread->resource->free_at, work);
}

// The life of a part, from its end to its start.

static void acknowledged(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    event_list_append(&part->thread->dma->spare_parts, &packet->event);
    part->thread->packets_under_way--;
    part->job->packets_under_way--;
    schedule(part->thread);
    land_if_complete(part->job);
}

static void written(Event *event) {
    Part *part = CONTAINER_OF(event, Part, packet.event);
    int cluster = part->thread->dma->cluster;
    travel(
        part, is_scratchpad_of(&part->to, cluster),
        (Packet){
            .source = part->to.node, .target = cluster, .is_reply = true, .arrive = acknowledged});
}

static void write_served(MemoryAccess *side, Cycle end) {
    Part *part = CONTAINER_OF(side, Part, to);
    Cycle latency = memory_access_latency(part->thread->dma->chip->machine, side);
    engine_schedule(engine_of(part->thread), &part->packet.event, end + latency, written);
}

static void delivered(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    submit(part, &part->to, true, write_served);
}

static void fetched(Event *event) {
    Part *part = CONTAINER_OF(event, Part, packet.event);
    travel(part, stays_in_cluster(part),
           (Packet){.source = part->from.node,
                    .target = part->to.node,
                    .is_reply = is_read(part),
                    .bytes = part->bytes,
                    .arrive = delivered});
}

// A memory reads on while the packet's first flits leave: only the tail waits for the last byte.
static void read_served(MemoryAccess *side, Cycle end) {
    Part *part = CONTAINER_OF(side, Part, from);
    Engine *engine = engine_of(part->thread);
    const Machine *machine = part->thread->dma->chip->machine;
    Cycle answered = answer(part);
    Cycle overlap = stays_in_cluster(part) ? 0 : part->bytes / machine->noc.link_bytes;
    Cycle start = MAX(MAX(end, answered) - overlap, engine_now(engine) + 1);
    engine_schedule(engine, &part->packet.event, start + memory_access_latency(machine, side),
                    fetched);
}

static void requested(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    submit(part, &part->from, false, read_served);
}

// Returns the number of runs that it passed.
static int64_t skip(RegionCursor *cursor, int64_t bytes) {
    int64_t runs = 0;
    for (; bytes > 0; runs++)
        bytes -= region_take(cursor, bytes);
    return runs;
}

static void send_part(Thread *thread) {
    Dma *dma = thread->dma;
    Chip *chip = dma->chip;
    const NocSpec *noc = &chip->machine->noc;
    DmaJob *job = thread->job;
    Event *spare = event_list_pop(&dma->spare_parts);
    Part *part = spare ? CONTAINER_OF(spare, Part, packet.event) : chip_memory(chip, sizeof(Part));
    part->thread = thread;
    part->job = job;
    part->bytes = MIN(job->unsent_bytes, noc->packet_bytes);
    part->to = side_at(chip, job, thread->to);
    part->from = side_at(chip, job, thread->from);
    job->unsent_bytes -= part->bytes;
    job->packets_under_way++;
    thread->packets_under_way++;
    // A thread works out one run's address a cycle, and moves no more than a link does.
    int64_t runs_to = skip(&thread->to, part->bytes), runs_from = skip(&thread->from, part->bytes);
    Cycle cycles = MAX(MAX(runs_to, runs_from), divide_up(part->bytes, noc->link_bytes));
    double paced = cycles_at(part, chip->machine->dma.bytes_per_cycle);
    resource_use_fraction(thread->resource, engine_now(chip->engine), MAX((double)cycles, paced),
                          part->bytes);
    travel(part, is_scratchpad_of(&part->from, dma->cluster),
           (Packet){.source = dma->cluster, .target = part->from.node, .arrive = requested});
}

static void take_job(Thread *thread) {
    Dma *dma = thread->dma;
    Event *next = event_list_pop(&dma->queue);
    if (!next)
        return;
    Event *admitted = event_list_pop(&dma->overflow);
    if (admitted) {
        event_list_append(&dma->queue, admitted);
        task_wake(CONTAINER_OF(admitted, DmaJob, link)->stalled, 0);
    } else {
        dma->queued_jobs--;
    }
    DmaJob *job = thread->job = CONTAINER_OF(next, DmaJob, link);
    thread->to = region_begin(&job->to);
    thread->from = region_begin(&job->from);
    resource_use_fraction(thread->resource, engine_now(engine_of(thread)),
                          (double)dma->chip->machine->dma.setup_cycles, 0);
    schedule(thread);
}

static void work(Event *event) {
    Thread *thread = CONTAINER_OF(event, Thread, event);
    DmaJob *job = thread->job;
    thread->is_scheduled = false;
    if (!job->unsent_bytes) {
        thread->job = NULL;
        land_if_complete(job);
    } else if (thread->packets_under_way < thread->dma->chip->machine->dma.window_packets) {
        send_part(thread);
        // The job may land, and be reused, before this thread next works.
        if (!job->unsent_bytes)
            thread->job = NULL;
        schedule(thread);
    }
    if (!thread->job)
        take_job(thread);
}

// The idle thread that has rested longest, or NULL.
static Thread *idle_thread(Dma *dma) {
    Thread *best = NULL;
    for (int i = 0; i < dma->chip->machine->dma.threads; i++) {
        Thread *thread = &dma->threads[i];
        if (!thread->job && (!best || thread->resource->free_at < best->resource->free_at))
            best = thread;
    }
    return best;
}

void dma_issue(Chip *chip, int cluster, Task *task, DmaJob *job) {
    static const Obstacle full_queue = {"the DMA queue", NULL};
    const DmaSpec *spec = &chip->machine->dma;
    task_spend(task, CAUSE_DMA, spec->issue_cycles);
    task_take_turn(task);
    Dma *dma = dma_of(chip, cluster, job->network);
    job->unsent_bytes = region_bytes(&job->from);
    job->packets_under_way = 0;
    if (dma->queued_jobs == spec->queue_jobs) {
        job->stalled = task;
        event_list_append(&dma->overflow, &job->link);
        task_sleep(task, CAUSE_DMA, &full_queue);
        return;
    }
    event_list_append(&dma->queue, &job->link);
    dma->queued_jobs++;
    Thread *thread = idle_thread(dma);
    if (thread)
        take_job(thread);
}
