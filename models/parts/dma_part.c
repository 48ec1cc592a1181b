#include "models/parts/dma_part.h"

#include "models/parts/memory_access.h"
#include "models/parts/multicast.h"
#include "sim/arithmetic.h"

// A multicast is read by one part, which has a copy for each target. The copies do the rest.
typedef struct Part {
    Packet packet;
    DmaSender *sender;
    DmaJob *job;
    void *thread;
    int64_t bytes;
    MemoryAccess to, from;
    Cycle written_at;      // as far as is known
    int awaited;           // of its tail and its memory or, for a multicast, of its copies
    EventList copies;      // until they leave
    bool is_linked;        // to the multicast before it
    struct Part *original; // of a copy
} Part;

static Chip *chip_of(const Part *part) {
    return part->sender->chip;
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
    memory_access_submit(chip_of(part), side);
}

// Goes on to `packet.arrive` at once if the way is local, or else when it has crossed the NoC.
static void travel(Part *part, bool is_local, Packet packet) {
    part->packet = packet;
    part->packet.network = part->job->network;
    if (is_local)
        packet.arrive(&part->packet);
    else
        noc_send(chip_of(part)->noc, &part->packet);
}

// Whether its data answers a request, and is not sent unasked.
static bool is_read(const Part *part) {
    int cluster = part->sender->cluster;
    if (!is_scratchpad_of(&part->from, cluster))
        return true;
    return !part->job->targets && is_scratchpad_of(&part->to, cluster);
}

static bool stays_in_cluster(const Part *part) {
    return !part->from.ddr_channel && is_scratchpad_of(&part->to, part->from.node) &&
           !chip_of(part)->machine->dma.loopback;
}

// Returns when the cluster that holds the part has had time to answer.
static Cycle answer(const Part *part) {
    Chip *chip = chip_of(part);
    double rate = chip->machine->dma.reply_bytes_per_cycle;
    if (rate == 0 || part->from.ddr_channel || !is_read(part))
        return 0;
    Resource *replies = part->sender->replies_of(chip, part->from.node, part->job->network);
    return resource_use_fraction(replies, engine_now(chip->engine),
                                 dma_part_cycles(part->bytes, rate), part->bytes);
}

static void recycle(Part *part) {
    event_list_append(&part->sender->spare_parts, &part->packet.event);
}

// The life of a part, from its end to its start.

static void acknowledged(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    recycle(part);
    if (part->original) {
        part = part->original;
        if (--part->awaited > 0)
            return;
        recycle(part);
    }
    part->sender->ended(part->job, part->thread);
}

static void written(Event *event) {
    Part *part = CONTAINER_OF(event, Part, packet.event);
    int cluster = part->sender->cluster;
    bool is_silent = part->original && !chip_of(part)->machine->dma.acknowledge_multicasts;
    travel(
        part, is_silent || is_scratchpad_of(&part->to, cluster),
        (Packet){
            .source = part->to.node, .target = cluster, .is_reply = true, .arrive = acknowledged});
}

// A write ends when its tail has arrived and its memory has served it, in either order.
static void advance_write(Part *part, Cycle cycle) {
    Chip *chip = chip_of(part);
    part->written_at = MAX(part->written_at, cycle);
    if (--part->awaited > 0)
        return;
    Cycle latency = memory_access_latency(chip->machine, &part->to);
    engine_schedule(chip->engine, &part->packet.event, part->written_at + latency, written);
}

static void write_served(MemoryAccess *side, Cycle end) {
    advance_write(CONTAINER_OF(side, Part, to), end);
}

static void start_write(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    part->written_at = 0;
    part->awaited = 2;
    submit(part, &part->to, true, write_served);
}

static void delivered(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    if (!packet->emerge)
        start_write(packet);
    advance_write(part, engine_now(chip_of(part)->engine));
}

static void send_copies(Part *part) {
    Multicast multicast = {part->job->network, part->from.node, part->bytes,
                           .is_linked = part->is_linked};
    for (Event *event; (event = event_list_pop(&part->copies));) {
        Part *copy = CONTAINER_OF(event, Part, packet.event);
        copy->from = part->from;
        copy->packet = (Packet){.target = copy->to.node, .arrive = delivered};
        if (stays_in_cluster(copy))
            delivered(&copy->packet);
        else
            event_list_append(&multicast.copies, event);
    }
    chip_of(part)->use.has_multicast = true;
    if (multicast.copies.first)
        multicast_send(chip_of(part)->noc, multicast);
}

// The rate at which a packet streams from or to that memory, or 0 if it does so all at once.
static double streaming_rate(const Part *part, const MemoryAccess *side) {
    const Machine *machine = chip_of(part)->machine;
    bool streams = machine->dma.cut_through && side->ddr_channel && !part->job->targets;
    return streams ? machine->ddr.bytes_per_cycle : 0;
}

// Whether its request waits at another cluster, and keeps others out, until its answer has left.
static bool is_held(const Part *part) {
    const NocSpec *noc = &chip_of(part)->machine->noc;
    // On shared virtual channels, waiting requests could block the answers that they wait for.
    return noc->pending_requests && noc->separate_replies && !part->from.ddr_channel &&
           part->from.node != part->sender->cluster;
}

static void release_request(Packet *packet) {
    const Part *part = CONTAINER_OF(packet, Part, packet);
    noc_release(chip_of(part)->noc, part->job->network, part->from.node);
}

static void send_data(Part *part) {
    double target_rate = streaming_rate(part, &part->to);
    bool is_reply = is_read(part);
    travel(part, stays_in_cluster(part),
           (Packet){.source = part->from.node,
                    .target = part->to.node,
                    .is_reply = is_reply,
                    .bytes = part->bytes,
                    .depart = is_held(part) ? release_request : NULL,
                    .arrive = delivered,
                    .emerge = target_rate > 0 ? start_write : NULL,
                    .is_ordered = chip_of(part)->machine->dma.ordered_writes && !is_reply,
                    .source_rate = streaming_rate(part, &part->from),
                    .target_rate = target_rate});
}

// Whether its data goes over the network as one packet to one node.
static bool is_unicast(const Part *part) {
    return !part->job->targets && !stays_in_cluster(part);
}

static void fetched(Event *event) {
    Part *part = CONTAINER_OF(event, Part, packet.event);
    if (is_held(part) && !is_unicast(part))
        release_request(&part->packet);
    if (part->job->targets)
        send_copies(part);
    else
        send_data(part);
}

// A memory reads on while the packet's first flits leave: only the tail waits for the last byte.
static Cycle overlap_cycles(const Part *part) {
    if (!part->job->targets && stays_in_cluster(part))
        return 0;
    Cycle on_link = part->bytes / chip_of(part)->machine->noc.link_bytes;
    double rate = streaming_rate(part, &part->from);
    return rate > 0 ? MAX(on_link, (Cycle)((double)part->bytes / rate)) : on_link;
}

static void read_served(MemoryAccess *side, Cycle end) {
    Part *part = CONTAINER_OF(side, Part, from);
    const Chip *chip = chip_of(part);
    Cycle answered = answer(part);
    Cycle start = MAX(end, answered) - overlap_cycles(part);
    start = MAX(start, engine_now(chip->engine) + 1) + memory_access_latency(chip->machine, side);
    engine_schedule(chip->engine, &part->packet.event, start, fetched);
}

static void requested(Packet *packet) {
    Part *part = CONTAINER_OF(packet, Part, packet);
    submit(part, &part->from, false, read_served);
}

static Part *part_new(DmaSender *sender, const DmaSlice *slice) {
    Event *spare = event_list_pop(&sender->spare_parts);
    Part *part =
        spare ? CONTAINER_OF(spare, Part, packet.event) : chip_memory(sender->chip, sizeof *part);
    part->sender = sender;
    part->job = slice->job;
    part->thread = slice->thread;
    part->bytes = slice->bytes;
    part->original = NULL;
    return part;
}

static void add_copies(Part *part, const DmaSlice *slice) {
    const DmaJob *job = part->job;
    part->awaited = job->target_count;
    part->is_linked = job->is_linked && job->unsent_bytes < region_bytes(&job->from);
    for (int i = 0; i < job->target_count; i++) {
        Part *copy = part_new(part->sender, slice);
        copy->original = part;
        copy->to = memory_access_at(chip_of(part), job->targets[i].cursor);
        event_list_append(&part->copies, &copy->packet.event);
    }
}

void dma_part_send(DmaSender *sender, const DmaSlice *slice) {
    Part *part = part_new(sender, slice);
    part->from = side_at(sender->chip, slice->job, slice->from);
    if (slice->job->targets)
        add_copies(part, slice);
    else
        part->to = side_at(sender->chip, slice->job, slice->to);
    travel(part, is_scratchpad_of(&part->from, sender->cluster),
           (Packet){.source = sender->cluster,
                    .target = part->from.node,
                    .arrive = requested,
                    .is_held = is_held(part)});
}
