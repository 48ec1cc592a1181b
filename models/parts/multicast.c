// Multicasts have one virtual channel of their own on each link, and share the link's cycles with
// all other packets. A router keeps a piece until every branch has read it, so the slowest branch
// holds up the rest.
//
// Two trees that each held a channel which the other needs would deadlock. So a tree joins the
// queues of all its channels in one step, and every channel serves its queue in order. The oldest
// tree is then first everywhere, and can always finish.
//
// Where the machine reserves paths, a request goes down the tree before the packet leaves. It stops
// at each channel until the tree is first there, and the answers then come back to the source.
#include "models/parts/multicast.h"

#include "models/parts/router.h"

typedef struct Tree Tree;

// A tree's use of one link.
typedef struct Branch {
    VirtualChannel reader; // its place in the buffer before the link
    Event request;         // when the request for a reservation reaches it
    Tree *tree;
    struct Branch *parent, *first_child, *sibling;
    struct Branch *next; // in the queue of its link's channel, or among the spare ones
    Piece *newest;       // of those in the buffer after the link
    EventList copies;    // that leave the network here
    int children;
    int hops;         // from the source's router to the link's far end
    bool is_active;   // it is asking for the link, is about to, or is sending
    bool has_request; // which waits for it to be first
} Branch;

struct Tree {
    Event event; // when it is reserved; before that, its place in its source's queue
    Noc *noc;
    Multicast multicast;
    Branch *root;
    int branches, unreserved;
    Cycle answered; // when the last answer so far will be back
};

typedef struct MulticastChannel {
    VirtualChannel buffer; // for its credits
    Branch *first, *last;  // only the first may send
    EventList trees;       // at a node's way in: those that have yet to join any queue
} MulticastChannel;

static MulticastChannel *channel_of(Link *link) {
    if (!link->multicast) {
        link->multicast = router_memory(link->noc, sizeof *link->multicast);
        link->multicast->buffer.credits = link->noc->spec->buffer_flits;
    }
    return link->multicast;
}

static Link *link_of(const Branch *branch) {
    return branch->reader.wanted;
}

static bool is_first(const Branch *branch) {
    return link_of(branch)->multicast->first == branch;
}

static Router *router_at(const Tree *tree, int node) {
    return &tree->noc->routers[tree->multicast.network * tree->noc->nodes + node];
}

static Link *entry_of(const Tree *tree) {
    return router_link(tree->noc, router_at(tree, tree->multicast.source), PORT_ENTRY);
}

// ---- Moving pieces ------------------------------------------------------------------------------

static void ask(Event *event) {
    router_ask(CONTAINER_OF(event, VirtualChannel, event));
}

// Has the branch ask for its link as soon as it may, if it has a piece to send.
static void activate(Branch *branch) {
    const Piece *piece = branch->reader.first;
    if (branch->is_active || !piece || !is_first(branch))
        return;
    branch->is_active = true;
    Engine *engine = branch->tree->noc->engine;
    Cycle ready = MAX(piece->ready, branch->reader.onward->writable_at);
    if (ready <= engine_now(engine))
        router_ask(&branch->reader);
    else
        engine_schedule(engine, &branch->reader.event, ready, ask);
}

// Puts a copy of the piece in the buffer after the branch's link, for its children to read.
static void store(Branch *branch, const Piece *piece, Cycle ready) {
    Piece *copy = router_piece_new(branch->tree->noc);
    *copy = *piece;
    copy->next = NULL;
    copy->ready = ready;
    copy->readers = branch->children;
    if (branch->newest)
        branch->newest->next = copy;
    branch->newest = copy;
    branch->reader.onward->credits -= copy->flits;
    for (Branch *child = branch->first_child; child; child = child->sibling) {
        if (!child->reader.first)
            child->reader.first = copy;
        activate(child);
    }
}

static void finish_sending(Event *event);

static void send_piece(VirtualChannel *reader) {
    Branch *branch = CONTAINER_OF(reader, Branch, reader);
    Link *link = link_of(branch);
    Engine *engine = link->noc->engine;
    const Piece *piece = reader->first;
    Cycle sent = resource_use(link->resource, engine_now(engine), piece->flits, piece->bytes);
    link->sending = reader;
    engine_schedule(engine, &link->event, sent, finish_sending);
    if (branch->children)
        store(branch, piece, engine_now(engine) + link->delay);
    for (Event *copy; piece->is_tail && (copy = event_list_pop(&branch->copies));)
        engine_schedule(engine, copy, sent + link->delay, router_deliver);
}

// Once the packet has left the buffer after its link. The last to go takes the tree with it.
static void retire(Branch *branch) {
    Tree *tree = branch->tree;
    branch->next = tree->noc->spare_branches;
    tree->noc->spare_branches = branch;
    if (--tree->branches == 0)
        event_list_append(&tree->noc->spare_trees, &tree->event);
}

// The last branch to read a piece frees its room.
static void consume(Branch *branch) {
    Piece *piece = branch->reader.first;
    Branch *parent = branch->parent;
    branch->reader.first = piece->next;
    if (--piece->readers > 0)
        return;
    if (parent) {
        if (parent->newest == piece)
            parent->newest = NULL;
        parent->reader.onward->credits += piece->flits;
        router_prompt(link_of(parent));
        if (piece->is_tail)
            retire(parent);
    }
    router_piece_free(link_of(branch)->noc, piece);
}

static void reserve(Branch *branch);
static void start(Tree *tree);

// Gives the link's channel to the tree that is next.
static void hand_on(Link *link) {
    MulticastChannel *channel = link->multicast;
    Cycle gap = link->port == PORT_ENTRY ? 0 : link->noc->spec->allocation_cycles;
    channel->buffer.writable_at = engine_now(link->noc->engine) + gap;
    Branch *next = channel->first = channel->first->next;
    if (next && next->has_request)
        reserve(next);
    else if (next)
        activate(next);
    else if (channel->trees.first)
        start(CONTAINER_OF(event_list_pop(&channel->trees), Tree, event));
}

static void finish_sending(Event *event) {
    Link *link = CONTAINER_OF(event, Link, event);
    Branch *branch = CONTAINER_OF(link->sending, Branch, reader);
    bool is_tail = branch->reader.first->is_tail;
    link->is_engaged = false;
    branch->is_active = false;
    consume(branch);
    if (is_tail)
        hand_on(link);
    else
        activate(branch);
    if (is_tail && !branch->children)
        retire(branch);
    router_prompt(link);
}

// Cuts the packet into pieces at its source. None is a head, as the tree is already routed.
static void launch(Event *event) {
    Tree *tree = CONTAINER_OF(event, Tree, event);
    Noc *noc = tree->noc;
    Piece **end = &tree->root->reader.first;
    for (Cutter cutter = router_cutter(noc, tree->multicast.bytes); cutter.flits > 0;) {
        Piece *piece = *end = router_cut(noc, &cutter);
        piece->is_head = false;
        piece->readers = 1;
        end = &piece->next;
    }
    activate(tree->root);
}

// ---- Reserving a tree ---------------------------------------------------------------------------

// Of a hop's round trip, the request takes as long as a packet would, and the answer the rest.
static Cycle request_hop_cycles(const NocSpec *spec) {
    return MIN(spec->hop_cycles, spec->reserve_hop_cycles);
}

static void requested(Event *event) {
    Branch *branch = CONTAINER_OF(event, Branch, request);
    if (is_first(branch))
        reserve(branch);
    else
        branch->has_request = true;
}

static void reserve(Branch *branch) {
    Tree *tree = branch->tree;
    const NocSpec *spec = tree->noc->spec;
    Engine *engine = tree->noc->engine;
    Cycle now = engine_now(engine);
    Cycle there = now + (link_of(branch)->port < PORT_EXIT ? request_hop_cycles(spec) : 0);
    for (Branch *child = branch->first_child; child; child = child->sibling)
        engine_arbitrate(engine, &child->request, there, requested);
    Cycle way_back = branch->hops * (spec->reserve_hop_cycles - request_hop_cycles(spec));
    tree->answered = MAX(tree->answered, there + way_back + spec->reserve_cycles);
    if (--tree->unreserved == 0)
        engine_schedule(engine, &tree->event, tree->answered, launch);
}

// ---- Building a tree ----------------------------------------------------------------------------

// It joins the queue of the link's channel.
static Branch *branch_new(Tree *tree, Link *link, int hops) {
    Noc *noc = tree->noc;
    MulticastChannel *channel = channel_of(link);
    Branch *branch = noc->spare_branches ? noc->spare_branches : router_memory(noc, sizeof *branch);
    noc->spare_branches = branch->next;
    *branch = (Branch){
        .reader = {.link = noc->multicast_input,
                   .wanted = link,
                   .onward = &channel->buffer,
                   .send = send_piece},
        .tree = tree,
        .hops = hops,
    };
    if (channel->first)
        channel->last->next = branch;
    else
        channel->first = branch;
    channel->last = branch;
    tree->branches++;
    return branch;
}

// The branch on that link of the tree that is being built, which is last in every queue, or NULL.
static Branch *branch_on(const Tree *tree, Link *link) {
    const MulticastChannel *channel = channel_of(link);
    return channel->first && channel->last->tree == tree ? channel->last : NULL;
}

static void adopt(Branch *parent, Branch *child) {
    child->parent = parent;
    child->sibling = parent->first_child;
    parent->first_child = child;
    parent->children++;
}

// The last link of the path to *node. Moves *node to that link's near end.
static Link *step_back(const Tree *tree, Path *path, int *node) {
    const NocSpec *spec = tree->noc->spec;
    Leg *leg = &path->legs[path->legs[1].hops > 0];
    if (!leg->hops)
        return entry_of(tree);
    leg->hops--;
    // A crossbar's link belongs to the node that it leads to.
    if (spec->topology != TOPOLOGY_CROSSBAR)
        *node = topology_step(spec, *node, topology_opposite(leg->direction)).next;
    return router_link(tree->noc, router_at(tree, *node), leg->direction);
}

// Follows the copy's route backwards until it meets the tree.
static void grow(Tree *tree, Packet *copy) {
    const Multicast *multicast = &tree->multicast;
    int node = copy->target;
    Path path = topology_path(tree->noc->spec, multicast->network, multicast->source, node, NULL);
    int hops = copy->hops = path.legs[0].hops + path.legs[1].hops;
    Link *way_out = router_link(tree->noc, router_at(tree, node), PORT_EXIT);
    Branch *branch = branch_on(tree, way_out);
    bool has_met = branch != NULL;
    if (!has_met)
        branch = branch_new(tree, way_out, hops);
    event_list_append(&branch->copies, &copy->event);
    for (; !has_met; hops--) {
        Link *link = step_back(tree, &path, &node);
        Branch *parent = branch_on(tree, link);
        has_met = parent != NULL;
        if (!has_met)
            parent = branch_new(tree, link, hops);
        adopt(parent, branch);
        branch = parent;
    }
}

// Once its source's earlier multicasts have entered the network.
static void start(Tree *tree) {
    const NocSpec *spec = tree->noc->spec;
    tree->root = branch_new(tree, entry_of(tree), 0);
    for (Event *copy; (copy = event_list_pop(&tree->multicast.copies));)
        grow(tree, CONTAINER_OF(copy, Packet, event));
    tree->unreserved = tree->branches;
    if (tree->multicast.is_linked || !(spec->reserve_cycles || spec->reserve_hop_cycles))
        launch(&tree->event);
    else
        reserve(tree->root);
}

void multicast_send(Noc *noc, Multicast multicast) {
    Event *spare = event_list_pop(&noc->spare_trees);
    Tree *tree = spare ? CONTAINER_OF(spare, Tree, event) : router_memory(noc, sizeof *tree);
    *tree = (Tree){.noc = noc, .multicast = multicast};
    noc->payload_bytes += multicast.bytes;
    MulticastChannel *entry = channel_of(entry_of(tree));
    if (entry->first)
        event_list_append(&entry->trees, &tree->event);
    else
        start(tree);
}

void multicast_snapshot(const MulticastChannel *channel, Snapshot *snapshot) {
    SNAPSHOT_ADD(snapshot, channel->buffer.credits,
                 snapshot_wait_for(snapshot, channel->buffer.writable_at));
    for (const Branch *branch = channel->first; branch; branch = branch->next) {
        const Tree *tree = branch->tree;
        SNAPSHOT_ADD(snapshot, tree->multicast.source, tree->multicast.bytes, tree->branches,
                     tree->unreserved, snapshot_wait_for(snapshot, tree->answered),
                     branch->is_active, branch->has_request);
        for (const Piece *piece = branch->reader.first; piece; piece = piece->next)
            SNAPSHOT_ADD(snapshot, snapshot_wait_for(snapshot, piece->ready), piece->flits);
    }
    for (const Event *event = channel->trees.first; event; event = event->next)
        SNAPSHOT_ADD(snapshot, CONTAINER_OF(event, Tree, event)->multicast.bytes);
}
