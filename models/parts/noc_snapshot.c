#include "models/parts/noc_snapshot.h"

#include "models/parts/multicast.h"
#include "models/parts/router.h"

// Among all the virtual channels of the networks, or -1 for none. A node's own queue has no link.
static int64_t number_of(const VirtualChannel *channel) {
    if (!channel || channel->send)
        return -1;
    const Link *link = channel->link;
    const Noc *noc = link->noc;
    int64_t owner = link->resource ? link->resource->id : -2 - (link->far - noc->routers);
    return owner * noc->channel_count + (channel - link->channels);
}

static void add_piece(Snapshot *snapshot, const Piece *piece) {
    const Leg *legs = piece->path.legs;
    SNAPSHOT_ADD(snapshot, piece->packet->source, piece->packet->target, piece->packet->bytes,
                 (intptr_t)piece->packet->arrive, snapshot_wait_for(snapshot, piece->ready),
                 piece->flits, piece->is_head, piece->is_tail, piece->has_wrapped, legs[0].hops,
                 legs[0].direction, legs[1].hops, legs[1].direction);
}

static void add_channel(Snapshot *snapshot, const VirtualChannel *channel) {
    SNAPSHOT_ADD(snapshot, snapshot_wait_for(snapshot, channel->writable_at),
                 snapshot_wait_for(snapshot, channel->readable_at), channel->is_taken);
    for (const Piece *piece = channel->first; piece; piece = piece->next)
        add_piece(snapshot, piece);
    bool is_within_packet = channel->first && !channel->first->is_head;
    SNAPSHOT_ADD(snapshot, number_of(is_within_packet ? channel->onward : NULL));
}

static void add_link(Snapshot *snapshot, const Link *link) {
    SNAPSHOT_ADD(snapshot, link != NULL);
    if (!link)
        return;
    double paced = link_paced_cycles(link, snapshot->now);
    snapshot_add_bytes(snapshot, &paced, sizeof paced);
    SNAPSHOT_ADD(snapshot, link->is_engaged, link->is_draining, link->was_passed_over,
                 link->last_port);
    for (const VirtualChannel *channel = link->waiting; channel; channel = channel->next_waiting)
        SNAPSHOT_ADD(snapshot, number_of(channel));
    for (int i = 0; i < link->noc->channel_count; i++) {
        add_channel(snapshot, &link->channels[i]);
        // A node's own queue has no limit, and its credits are never read.
        SNAPSHOT_ADD(snapshot, link->resource ? link->channels[i].credits : 0);
    }
    if (link->multicast)
        multicast_snapshot(link->multicast, snapshot);
}

void noc_snapshot(Noc *noc, Snapshot *snapshot) {
    for (int64_t i = 0; i < noc->nodes * noc->spec->networks; i++) {
        const Router *router = &noc->routers[i];
        SNAPSHOT_ADD(snapshot, router->held);
        add_link(snapshot, router->source);
        for (int port = 0; port < PORTS; port++)
            add_link(snapshot, router->links[port]);
    }
    SNAPSHOT_ADD(snapshot, (int64_t)noc->random);
    SNAPSHOT_COUNT(snapshot, &noc->payload_bytes);
}
