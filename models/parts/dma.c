#include "models/parts/dma.h"

#include "models/parts/dma_part.h"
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
    DmaSender sender;
    Thread threads[];
};

static Engine *engine_of(const Thread *thread) {
    return thread->dma->chip->engine;
}

// What its resources' names start with.
static char *name_of(const Dma *dma) {
    return dma->chip->machine->noc.networks > 1
               ? g_strdup_printf("cluster%d.noc%d", dma->cluster, dma->network)
               : g_strdup_printf("cluster%d", dma->cluster);
}

static Resource *replies_of(Chip *chip, int cluster, int network);
static void part_ended(DmaJob *job, void *sender_thread);

static Dma *dma_of(Chip *chip, int cluster, int network) {
    Dma **slot = &chip->dmas[network * chip->machine->clusters + cluster];
    if (*slot)
        return *slot;
    int threads = (int)chip->machine->dma.threads;
    Dma *dma = *slot = chip_memory(chip, sizeof(Dma) + (size_t)threads * sizeof(Thread));
    *dma = (Dma){chip, cluster, .network = network,
                 .sender = {chip, cluster, replies_of, .ended = part_ended}};
    g_autofree char *name = name_of(dma);
    for (int i = 0; i < threads; i++) {
        dma->threads[i].dma = dma;
        dma->threads[i].resource =
            resource_new(chip->engine, "dma", cluster, network * threads + i, "%s.dma%d", name, i);
    }
    return dma;
}

static Resource *replies_of(Chip *chip, int cluster, int network) {
    Dma *dma = dma_of(chip, cluster, network);
    if (!dma->replies) {
        g_autofree char *name = name_of(dma);
        int number = (int)chip->machine->dma.threads * chip->machine->noc.networks + network;
        dma->replies = resource_new(chip->engine, "dma", cluster, number, "%s.replies", name);
    }
    return dma->replies;
}

static void copy_values(const DmaJob *job) {
    if (!job->targets && job->to.buffer->data && job->from.buffer->data)
        region_copy(&job->to, &job->from);
    for (int i = 0; job->from.buffer->data && i < job->target_count; i++)
        region_copy(&job->targets[i].region, &job->from);
}

static void land_if_complete(const Thread *thread, DmaJob *job) {
    if (job->unsent_bytes || job->packets_under_way)
        return;
    if (!engine_of(thread)->options.skips_values)
        copy_values(job);
    job->landed(job);
}

static void work(Event *event);

static void schedule(Thread *thread) {
    if (thread->is_scheduled || !thread->job)
        return;
    thread->is_scheduled = true;
    engine_schedule(engine_of(thread), &thread->event, thread->resource->free_at, work);
}

static void part_ended(DmaJob *job, void *sender_thread) {
    Thread *thread = sender_thread;
    thread->packets_under_way--;
    job->packets_under_way--;
    schedule(thread);
    land_if_complete(thread, job);
}

// Returns the number of runs that it passed.
static int64_t skip(RegionCursor *cursor, int64_t bytes) {
    int64_t runs = 0;
    for (; bytes > 0; runs++)
        bytes -= region_take(cursor, bytes);
    return runs;
}

// Moves on in the job's source and in each of its targets. Returns the most runs that any passed.
static int64_t advance(Thread *thread, int64_t bytes) {
    DmaJob *job = thread->job;
    int64_t most = skip(&thread->from, bytes);
    for (int i = 0; i < MAX(job->target_count, 1); i++) {
        int64_t runs = skip(job->targets ? &job->targets[i].cursor : &thread->to, bytes);
        most = MAX(most, runs);
    }
    return most;
}

// Of the side that lies in DDR in tiles, or NULL. The job must then take whole tiles, in turn.
static const Tiling *tiling_of(const DmaJob *job) {
    const Tiling *source = buffer_ddr_tiling(job->from.buffer);
    return source || job->targets ? source : buffer_ddr_tiling(job->to.buffer);
}

static void send_part(Thread *thread) {
    const Machine *machine = thread->dma->chip->machine;
    DmaJob *job = thread->job;
    int64_t bytes = MIN(job->unsent_bytes, machine->noc.packet_bytes);
    const Tiling *tiling = tiling_of(job);
    if (tiling)
        bytes = MIN(bytes, (job->unsent_bytes - 1) % tiling_tile_bytes(tiling) + 1);
    dma_part_send(&thread->dma->sender, &(DmaSlice){job, thread, bytes, thread->to, thread->from});
    job->unsent_bytes -= bytes;
    job->packets_under_way++;
    thread->packets_under_way++;
    // A thread works out one run's address a cycle, and moves no more than a link does. A tile is
    // one run, but a request of its own.
    int64_t runs = advance(thread, bytes);
    Cycle cycles =
        MAX(tiling ? machine->dma.issue_cycles : runs, divide_up(bytes, machine->noc.link_bytes));
    double paced = dma_part_cycles(bytes, machine->dma.bytes_per_cycle);
    resource_use_fraction(thread->resource, engine_now(engine_of(thread)),
                          MAX((double)cycles, paced), bytes);
}

static void take_job(Thread *thread) {
    Dma *dma = thread->dma;
    Event *next = event_list_pop(&dma->queue);
    if (!next)
        return;
    Event *admitted = event_list_pop(&dma->overflow);
    if (admitted) {
        event_list_append(&dma->queue, admitted);
        Task *stalled = CONTAINER_OF(admitted, DmaJob, link)->stalled;
        if (stalled)
            task_wake(stalled, 0);
    } else {
        dma->queued_jobs--;
    }
    DmaJob *job = thread->job = CONTAINER_OF(next, DmaJob, link);
    thread->to = region_begin(&job->to);
    thread->from = region_begin(&job->from);
    for (int i = 0; i < job->target_count; i++)
        job->targets[i].cursor = region_begin(&job->targets[i].region);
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
        land_if_complete(thread, job);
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

// Returns whether the queue had room.
static bool enqueue(Dma *dma, DmaJob *job, Task *issuer) {
    job->unsent_bytes = region_bytes(&job->from);
    job->packets_under_way = 0;
    if (dma->queued_jobs == dma->chip->machine->dma.queue_jobs) {
        job->stalled = issuer;
        event_list_append(&dma->overflow, &job->link);
        return false;
    }
    event_list_append(&dma->queue, &job->link);
    dma->queued_jobs++;
    Thread *thread = idle_thread(dma);
    if (thread)
        take_job(thread);
    return true;
}

void dma_issue(Chip *chip, int cluster, Task *task, DmaJob *job) {
    static const Obstacle full_queue = {"the DMA queue", NULL};
    task_spend(task, CAUSE_DMA, chip->machine->dma.issue_cycles);
    task_take_turn(task);
    if (!enqueue(dma_of(chip, cluster, job->network), job, task))
        task_sleep(task, CAUSE_DMA, &full_queue);
}

void dma_enqueue(Chip *chip, int cluster, DmaJob *job) {
    enqueue(dma_of(chip, cluster, job->network), job, NULL);
}

void dma_start_frame(Chip *chip) {
    const Machine *machine = chip->machine;
    for (int64_t i = 0; i < machine->clusters * machine->noc.networks; i++)
        for (int j = 0; chip->dmas[i] && j < machine->dma.threads; j++)
            resource_forget_past(chip->dmas[i]->threads[j].resource);
}

static void add_job(Snapshot *snapshot, const DmaJob *job) {
    const Region *from = &job->from;
    SNAPSHOT_ADD(snapshot, from->buffer->at.address + from->offset, job->to.offset,
                 job->unsent_bytes, job->packets_under_way);
}

static void add_dma(Snapshot *snapshot, const Dma *dma) {
    for (const Event *link = dma->queue.first; link; link = link->next)
        add_job(snapshot, CONTAINER_OF(link, DmaJob, link));
    for (const Event *link = dma->overflow.first; link; link = link->next)
        add_job(snapshot, CONTAINER_OF(link, DmaJob, link));
    for (int i = 0; i < dma->chip->machine->dma.threads; i++) {
        const Thread *thread = &dma->threads[i];
        // Even a time that has passed counts, as it decides which idle thread is next.
        SNAPSHOT_ADD(snapshot, thread->resource->free_at - snapshot->now, thread->is_scheduled,
                     thread->packets_under_way, thread->job != NULL);
        if (thread->job)
            add_job(snapshot, thread->job);
    }
}

void dma_snapshot(const Chip *chip, Snapshot *snapshot) {
    for (int64_t i = 0; i < chip->machine->clusters * chip->machine->noc.networks; i++)
        if (chip->dmas[i])
            add_dma(snapshot, chip->dmas[i]);
}
