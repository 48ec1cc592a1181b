#include "models/parts/noc.h"
#include "tests/support/support.h"

static Cycle last_arrival;
static int arrivals;
static Engine *engine;

static void arrive(Packet *packet) {
    (void)packet;
    last_arrival = engine_now(engine);
    arrivals++;
}

// Every node up to `senders` sends `count` packets of 128 bytes, `shift` nodes on.
static Cycle send_all(const char *noc_keys, int senders, int shift, int count) {
    g_autoptr(Node) node = experiment_of("{base: coolidge, clusters: 1, noc: {%s}}", noc_keys);
    g_autoptr(Machine) machine = machine_read(node, NULL);
    g_autoptr(Engine) owned = engine = engine_new((EngineOptions){0});
    Noc *noc = noc_new(engine, &machine->noc);
    g_autofree Packet *packets = g_new(Packet, (size_t)(senders * count));
    int nodes = (int)(machine->noc.columns * machine->noc.rows);
    arrivals = 0;
    for (int i = 0; i < senders * count; i++) {
        packets[i] = (Packet){.source = i % senders,
                              .target = (i % senders + shift) % nodes,
                              .bytes = 128,
                              .arrive = arrive};
        noc_send(noc, &packets[i]);
    }
    ck_assert_int_eq(engine_run(owned, CYCLE_NEVER), ENGINE_FINISHED);
    ck_assert_int_eq(arrivals, senders * count);
    noc_free(noc);
    return last_arrival;
}

START_TEST(each_hop_adds_its_latency) {
    Cycle one_hop = send_all("columns: 3, rows: 5", 1, 1, 1);
    ck_assert_int_eq(one_hop, 1 + 4 + 5);
    ck_assert_int_eq(send_all("columns: 3, rows: 5", 1, 14, 1), one_hop + 5 * 4);
    ck_assert_int_eq(send_all("columns: 3, rows: 5, topology: torus", 1, 14, 1), one_hop + 4);
    ck_assert_int_eq(send_all("columns: 3, rows: 5, topology: ring", 1, 14, 1), one_hop);
    ck_assert_int_eq(send_all("columns: 3, rows: 5, topology: crossbar", 1, 14, 1), one_hop);
}
END_TEST

START_TEST(flows_share_a_link) {
    ck_assert_double_eq_tol((double)send_all("columns: 4, rows: 1", 1, 2, 100), 500, 20);
    ck_assert_double_eq_tol((double)send_all("columns: 4, rows: 1", 2, 2, 100), 1000, 20);
}
END_TEST

START_TEST(a_full_ring_does_not_hang) {
    ck_assert_int_ge(send_all("columns: 5, rows: 1, topology: ring, buffer_flits: 5", 5, 2, 50),
                     500);
}
END_TEST

Suite *test_suite(void) {
    return SUITE("noc", each_hop_adds_its_latency, flows_share_a_link, a_full_ring_does_not_hang);
}
