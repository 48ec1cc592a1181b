#include "models/pe/trip.h"

#include "sim/arithmetic.h"

// What PEs have posted to one memory, and it has yet to finish.
typedef struct Backlog {
    Cycle end;              // of those that it has served
    int64_t unserved_ticks; // the least time that the others will take
    Cycle limit;
    Cause cause;
} Backlog;

typedef struct Trips {
    Trip *spare;
    Backlog backlogs[]; // of each cluster, and then of each DDR channel
} Trips;

static const Obstacle far_memory = {"a memory outside its cluster", NULL};

// Where the machine does not say, a channel's queue holds what one latency would clear, and never
// less than a few accesses.
static Cycle ddr_queue_cycles(const DdrSpec *ddr) {
    enum { LEAST_QUEUE_CYCLES = 32 };
    return ddr->queue_cycles ? ddr->queue_cycles : MAX(ddr->latency_cycles, LEAST_QUEUE_CYCLES);
}

static Trips *trips_of(Chip *chip) {
    if (chip->trips)
        return chip->trips;
    const Machine *machine = chip->machine;
    int64_t memories = machine->clusters + machine->ddr.channels;
    chip->trips = chip_memory(chip, sizeof(Trips) + (size_t)memories * sizeof(Backlog));
    Backlog of_cluster = {.limit = machine->scratchpad.remote_latency_cycles,
                          .cause = CAUSE_BANK_CONFLICT};
    Backlog of_channel = {.limit = ddr_queue_cycles(&machine->ddr), .cause = CAUSE_DDR};
    for (int64_t i = 0; i < memories; i++)
        chip->trips->backlogs[i] = i < machine->clusters ? of_cluster : of_channel;
    return chip->trips;
}

Trip *trip_new(ts_task *task, MemoryRange range, bool writes) {
    pe_take_turn(task);
    Trips *trips = trips_of(task->chip);
    Trip *trip = trips->spare ? trips->spare : chip_memory(task->chip, sizeof *trip);
    trips->spare = trip->next;
    trip->task = task;
    trip->ready = CYCLE_NEVER;
    trip->next = NULL;
    trip->arrived = NULL;
    trip->unhindered = 0;
    trip->backlog = NULL;
    bool is_ddr = range.cluster == IN_DDR;
    trip->memory.at = is_ddr ? (Location){.memory = MEMORY_DDR}
                             : (Location){MEMORY_SCRATCHPAD, .cluster = range.cluster};
    trip->memory.bytes = range.address + range.bytes;
    trip->region = region_of_bytes(&trip->memory, range.address, range.bytes);
    trip->access = memory_access_at(task->chip, region_begin(&trip->region));
    trip->access.bytes = range.bytes;
    trip->access.writes = writes;
    if (is_ddr && writes)
        task->traffic.ddr_written_bytes += range.bytes;
    else if (is_ddr)
        task->traffic.ddr_read_bytes += range.bytes;
    return trip;
}

static void recycle(Trip *trip) {
    Trips *trips = trip->task->chip->trips;
    trip->next = trips->spare;
    trips->spare = trip;
}

// A buffer in slabs has a part in the PE's own cluster.
static bool stays_in_cluster(const Trip *trip) {
    return !trip->access.ddr_channel && trip->access.node == trip->task->cluster;
}

static bool uses_network(const Trip *trip) {
    return trip->task->chip->noc && !stays_in_cluster(trip);
}

// From the end of the access at its memory until the PE has the data, if that is the next node.
// The PE pays for a scratchpad's own latency itself, and the last cycle at a bank is its issue
// slot.
static Cycle latency_of(const Trip *trip) {
    const Machine *machine = trip->task->machine;
    if (trip->access.ddr_channel)
        return memory_access_latency(machine, &trip->access);
    if (stays_in_cluster(trip))
        return -1;
    return machine->scratchpad.remote_latency_cycles - machine->scratchpad.latency_cycles - 1;
}

// A header to the next node and back, and the cycle in which the PE goes on.
static Cycle shortest_round_trip(const NocSpec *noc) {
    enum { ENTRY_AND_HEADER_CYCLES = 2 };
    return 2 * (ENTRY_AND_HEADER_CYCLES + 2 * noc->endpoint_cycles + noc->hop_cycles) + 1;
}

static int64_t payload_flits(const Trip *trip) {
    return divide_up(trip->access.bytes, trip->task->machine->noc.link_bytes);
}

// The life of a trip, from its end to its start.

static void deliver(Trip *trip, Cycle ready) {
    trip->ready = ready;
    trip->task->path.trips_under_way--;
    for (; trip->waiters; trip->waiters = trip->waiters->path.next_waiter)
        task_wake(&trip->waiters->core, ready);
    if (trip->arrived)
        trip->arrived(trip);
    if (trip->arrived || trip->backlog)
        recycle(trip);
}

static void returned(Packet *packet) {
    Trip *trip = CONTAINER_OF(packet, Trip, packet);
    deliver(trip, engine_now(trip->task->core.engine) + 1);
}

static void reply(Event *event) {
    Trip *trip = CONTAINER_OF(event, Trip, packet.event);
    trip->packet = (Packet){.source = trip->access.node,
                            .target = trip->task->cluster,
                            .is_reply = true,
                            .bytes = trip->access.bytes,
                            .arrive = returned};
    noc_send(trip->task->chip->noc, &trip->packet);
}

static void leave_backlog(const Trip *trip, Cycle end) {
    MemoryPath *path = &trip->task->path;
    trip->backlog->unserved_ticks -= trip->backlog_ticks;
    trip->backlog->end = MAX(trip->backlog->end, end);
    path->unserved--;
    path->last_served = end;
    path->stores_end = MAX(path->stores_end, end + latency_of(trip));
    if (path->awaits_service)
        task_wake(&trip->task->core, 0);
    path->awaits_service = false;
}

// As for DMA, the memory reads on while the reply's first flits leave.
static void served(MemoryAccess *access, Cycle end) {
    Trip *trip = CONTAINER_OF(access, Trip, access);
    const ts_task *task = trip->task;
    if (trip->backlog)
        leave_backlog(trip, end);
    if (access->writes || !uses_network(trip)) {
        deliver(trip, end + latency_of(trip));
        return;
    }
    Cycle at_memory = MAX(latency_of(trip) - shortest_round_trip(&task->machine->noc), 0);
    engine_schedule(task->core.engine, &trip->packet.event, end + at_memory - payload_flits(trip),
                    reply);
}

static void requested(Packet *packet) {
    Trip *trip = CONTAINER_OF(packet, Trip, packet);
    trip->access.served = served;
    memory_access_submit(trip->task->chip, &trip->access);
}

static void depart(Event *event) {
    Trip *trip = CONTAINER_OF(event, Trip, packet.event);
    const ts_task *task = trip->task;
    if (!trip->access.ddr_channel)
        trip->unhindered = engine_now(task->core.engine) + 1 + latency_of(trip);
    if (!uses_network(trip)) {
        requested(&trip->packet);
        return;
    }
    trip->packet = (Packet){.source = task->cluster,
                            .target = trip->access.node,
                            .bytes = trip->access.writes ? trip->access.bytes : 0,
                            .arrive = requested};
    noc_send(task->chip->noc, &trip->packet);
    if (!trip->access.ddr_channel)
        trip->unhindered += 2 * task->machine->noc.hop_cycles * (trip->packet.hops - 1);
}

void trip_send(Trip *trip, Cycle departure) {
    Engine *engine = trip->task->core.engine;
    trip->task->path.trips_under_way++;
    if (departure > engine_now(engine))
        engine_schedule(engine, &trip->packet.event, departure, depart);
    else
        depart(&trip->packet.event);
}

// The wait for another cluster is a memory's latency, as far as it met no queue.
static void stall_for(ts_task *task, Cause cause, Cycle unhindered, Cycle ready) {
    pe_stall_until(task, CAUSE_MEMORY, MIN(unhindered, ready));
    pe_stall_until(task, cause, ready);
}

// In the task's turn. It goes on in a turn again.
static void sleep_for(ts_task *task, Cause cause, Cycle unhindered) {
    task_block(&task->core, cause, &far_memory);
    task->core.obstacle = NULL;
    stall_for(task, cause, unhindered, engine_now(task->core.engine));
    pe_take_turn(task);
}

void trip_await(ts_task *task, Trip *trip) {
    Cause cause = trip->access.ddr_channel ? CAUSE_DDR : CAUSE_BANK_CONFLICT;
    if (trip->ready != CYCLE_NEVER) {
        stall_for(task, cause, trip->unhindered, trip->ready);
        return;
    }
    task->path.next_waiter = trip->waiters;
    trip->waiters = task;
    sleep_for(task, cause, trip->unhindered);
}

void trip_finish(Trip *trip) {
    pe_take_turn(trip->task);
    trip_await(trip->task, trip);
    recycle(trip);
}

void trip_read(ts_task *task, MemoryRange range) {
    Trip *trip = trip_new(task, range, false);
    trip_send(trip, 0);
    trip_finish(trip);
}

// At a channel, or on the last link to a cluster.
static double least_cycles(const Trip *trip) {
    const DdrSpec *ddr = &trip->task->machine->ddr;
    if (!trip->access.ddr_channel)
        return (double)(1 + payload_flits(trip));
    return (double)round_up(trip->access.bytes, ddr->burst_bytes) / ddr->bytes_per_cycle;
}

void trip_post(Trip *trip, Cycle departure) {
    ts_task *task = trip->task;
    const Resource *channel = trip->access.ddr_channel;
    int64_t memory = channel ? task->machine->clusters + channel->to : trip->access.node;
    trip->backlog = task->path.last_backlog = &task->chip->trips->backlogs[memory];
    trip->backlog_ticks = (int64_t)(least_cycles(trip) * TICKS_PER_CYCLE);
    trip->backlog->unserved_ticks += trip->backlog_ticks;
    task->path.unserved++;
    trip_send(trip, departure);
}

static bool is_full(const Backlog *backlog, Cycle now) {
    return MAX(backlog->end - now, 0) + backlog->unserved_ticks / TICKS_PER_CYCLE > backlog->limit;
}

static void await_service(ts_task *task) {
    task->path.awaits_service = true;
    sleep_for(task, task->path.last_backlog->cause, 0);
}

// Until the memory has served the task's requests, their place in its queue is an estimate.
void trips_hold_back(ts_task *task) {
    const MemoryPath *path = &task->path;
    const Backlog *backlog = path->last_backlog;
    while (path->unserved && is_full(backlog, task->core.now))
        await_service(task);
    if (!path->unserved)
        pe_stall_until(task, backlog->cause, path->last_served - backlog->limit);
}

void trips_drain(ts_task *task) {
    const MemoryPath *path = &task->path;
    if (!path->last_backlog)
        return;
    pe_take_turn(task);
    while (path->unserved)
        await_service(task);
    pe_stall_until(task, path->last_backlog->cause, path->stores_end);
}

void trips_snapshot(const Chip *chip, Snapshot *snapshot) {
    int64_t memories = chip->trips ? chip->machine->clusters + chip->machine->ddr.channels : 0;
    for (int64_t i = 0; i < memories; i++) {
        const Backlog *backlog = &chip->trips->backlogs[i];
        SNAPSHOT_ADD(snapshot, snapshot_wait_for(snapshot, backlog->end), backlog->unserved_ticks);
    }
}
