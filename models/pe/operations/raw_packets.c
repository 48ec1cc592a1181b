// ts_run_traffic: a source of packets at every node, driven by events and not by PEs.
#include "models/include/driver.h"
#include "models/parts/topology.h"
#include "models/pe/pe.h"
#include "sim/arithmetic.h"

typedef struct {
    const ts_traffic *traffic;
    ts_task *task;
    Cycle start;
    int64_t payload_bytes, unfinished;
    EventList spare;
} Session;

typedef struct {
    Packet packet;
    Session *session;
    ts_packet view;
} Flight;

static Cycle elapsed(const Session *session) {
    return engine_now(session->task->core.engine) - session->start;
}

static void send(Event *event) {
    Flight *flight = CONTAINER_OF(event, Flight, packet.event);
    noc_send(flight->session->task->chip->noc, &flight->packet);
}

static void arrive(Packet *packet) {
    Flight *flight = CONTAINER_OF(packet, Flight, packet);
    Session *session = flight->session;
    flight->view.hops = packet->hops;
    session->traffic->arrived(session->traffic->context, &flight->view, elapsed(session));
    event_list_append(&session->spare, &packet->event);
    if (--session->unfinished == 0)
        task_wake(&session->task->core, 0);
}

static void depart(Packet *packet);

static void launch_next(Session *session, int node) {
    const ts_traffic *traffic = session->traffic;
    ts_packet view = {.source = node};
    if (!traffic->next(traffic->context, node, elapsed(session), &view))
        return;
    Event *spare = event_list_pop(&session->spare);
    Flight *flight = spare ? CONTAINER_OF(spare, Flight, packet.event)
                           : chip_memory(session->task->chip, sizeof(Flight));
    *flight = (Flight){{traffic->network, node, view.target, .bytes = session->payload_bytes,
                        .depart = depart, .arrive = arrive},
                       session,
                       view};
    session->unfinished++;
    if (view.created <= elapsed(session))
        send(&flight->packet.event);
    else
        engine_schedule(session->task->core.engine, &flight->packet.event,
                        session->start + view.created, send);
}

static void depart(Packet *packet) {
    launch_next(CONTAINER_OF(packet, Flight, packet)->session, packet->source);
}

void ts_run_traffic(ts_task *task, const ts_traffic *traffic) {
    static const Obstacle packets = {"its packets", NULL};
    const NocSpec *noc = &task->machine->noc;
    task_take_turn(&task->core);
    Session session = {traffic, task, task->core.now,
                       .payload_bytes = (traffic->packet_flits - 1) * noc->link_bytes};
    for (int node = 0; node < topology_nodes(noc); node++)
        launch_next(&session, node);
    if (session.unfinished)
        task_sleep(&task->core, CAUSE_RECEIVE, &packets);
}
