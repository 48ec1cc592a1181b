#include "models/parts/noc.h"

#include "models/parts/router.h"
#include "sim/arithmetic.h"

Noc *noc_new(Engine *engine, const NocSpec *spec) {
    Noc *noc = g_new(Noc, 1);
    int channels = (int)MAX(spec->virtual_channels, topology_has_rings(spec) ? 2 : 1);
    *noc = (Noc){
        .engine = engine,
        .spec = spec,
        .routers = g_new0(Router, (size_t)(topology_nodes(spec) * spec->networks)),
        .nodes = topology_nodes(spec),
        .channels_per_class = channels,
        .channel_count = channels * (spec->separate_replies ? 2 : 1),
        .piece_flits =
            (int)(spec->piece_flits ? spec->piece_flits : MAX(spec->buffer_flits / 2, 1)),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    return noc;
}

void noc_free(Noc *noc) {
    g_ptr_array_unref(noc->owned);
    g_free(noc->routers);
    g_free(noc);
}

int64_t noc_payload_bytes(const Noc *noc) {
    return noc->payload_bytes;
}

static Piece *piece_new(Noc *noc) {
    enum { BATCH = 256 };
    if (!noc->spare_pieces) {
        noc->spare_pieces = router_memory(noc, BATCH * sizeof(Piece));
        for (int i = 0; i + 1 < BATCH; i++)
            noc->spare_pieces[i].next = &noc->spare_pieces[i + 1];
    }
    Piece *piece = noc->spare_pieces;
    noc->spare_pieces = piece->next;
    return piece;
}

void noc_send(Noc *noc, Packet *packet) {
    const NocSpec *spec = noc->spec;
    Router *router = &noc->routers[packet->network * noc->nodes + packet->source];
    Path path = topology_path(spec, packet->network, packet->source, packet->target, &noc->random);
    packet->hops = path.legs[0].hops + path.legs[1].hops;
    noc->payload_bytes += packet->bytes;
    int64_t flits = 1 + divide_up(packet->bytes, spec->link_bytes), bytes = packet->bytes;
    for (bool is_head = true; flits > 0; is_head = false) {
        Piece *piece = piece_new(noc);
        int64_t size = MIN(flits, noc->piece_flits);
        *piece = (Piece){.packet = packet,
                         .path = path,
                         .flits = (int)size,
                         .bytes = (int)MIN(bytes, (size - is_head) * spec->link_bytes),
                         .is_head = is_head,
                         .is_tail = size == flits,
                         .is_reply = packet->is_reply && spec->separate_replies};
        flits -= size;
        bytes -= piece->bytes;
        router_inject(noc, router, piece);
    }
}
