#include "tests/support/support.h"

#define HEADER "x,y,noc,delay_cycles,op,peer_x,peer_y,bytes\n"
#define WIDE_HEADER "x,y,noc,delay_cycles,op,peer_x,peer_y,bytes,peer_x2,peer_y2\n"
#define EXPERIMENT "{machine: {base: %s}, kernel: transfers, inputs: {program: '%s'}}"
// Without the fitted numbers, so that the figures here can be worked out on paper.
#define PLAIN                                                                                      \
    "wormhole, scratchpad.latency_cycles: 1, ddr.latency_cycles: 0, dma: {issue_cycles: 20, "      \
    "bytes_per_cycle: auto, reply_bytes_per_cycle: auto}, noc.allocation_cycles: 0"

static json_t *run(const char *machine, const char *program) {
    return sound_report_of(NULL, EXPERIMENT, machine, scratch_file("program.csv", program));
}

static int64_t cycles_of(const char *machine, const char *program) {
    g_autoptr(json_t) report = run(machine, program);
    return integer_at(report, "cycles");
}

START_TEST(a_transfer_is_a_round_trip) {
    // The issue; the engine's start; two packets, of 1 and 3 flits, enter and leave; two accesses;
    // and the task wakes.
    int64_t fixed = 20 + 1 + 2 * (6 + 5) + 1 + 3 + 2 + 1;
    ck_assert_int_eq(cycles_of(PLAIN, HEADER "1,1,0,0,read,1,2,64"), fixed + 12 * 9);
    ck_assert_int_eq(cycles_of(PLAIN, HEADER "1,1,1,0,read,2,1,64"), fixed + 10 * 9);
    ck_assert_int_eq(cycles_of(PLAIN, HEADER "1,1,0,0,write,2,2,64"), fixed + 22 * 9);
}
END_TEST

START_TEST(delays_overlap_the_issue_and_follow_a_wait) {
    int64_t one = cycles_of(PLAIN, HEADER "1,1,0,0,read,1,2,64");
    ck_assert_int_eq(cycles_of(PLAIN, HEADER "1,1,0,15,read,1,2,64\n1,1,0,50,read,1,2,64"),
                     one + 50);
    ck_assert_int_eq(
        cycles_of(PLAIN, HEADER "1,1,0,0,read,1,2,64\n1,1,0,99,wait\n1,1,0,50,read,1,2,64"),
        2 * one + 30);
    ck_assert_int_eq(cycles_of(PLAIN, HEADER "1,1,0,0,read,1,2,0\n1,1,0,1000,wait"), 1020);
}
END_TEST

START_TEST(rates_limit_a_long_transfer) {
    static const char read[] = HEADER "1,1,0,0,read,1,2,262144";
    static const char write[] = HEADER "1,1,0,0,write,1,2,262144";
    double with_headers = 32 * 257 * 32;
    const char *slow_replies = "wormhole, dma: {reply_bytes_per_cycle: 2.5, bytes_per_cycle: 10}";
    ck_assert_double_eq_tol((double)cycles_of(PLAIN, read), with_headers / 32, 250);
    ck_assert_double_eq_tol((double)cycles_of(slow_replies, read), with_headers / 2.5, 300);
    ck_assert_double_eq_tol((double)cycles_of(slow_replies, write), with_headers / 10, 600);
}
END_TEST

// Both flows cross the link from (2, 1) to (3, 1), to different nodes.
START_TEST(a_greedy_flow_takes_what_a_throttled_one_leaves) {
    g_autoptr(GString) program = g_string_new(HEADER "2,1,0,0,write,3,1,700000\n");
    for (int i = 0; i < 60; i++)
        g_string_append(program, "1,1,0,512,write,4,1,2048\n");
    g_autoptr(json_t) report = run(PLAIN, program->str);
    const json_t *greedy = json_array_get(report_get(report, "pes"), 1);
    ck_assert_double_eq_tol(700000 / report_number(greedy, "cycles.dma"), 28, 0.7);
    ck_assert_double_eq_tol(60 * 2048 / report_number(report, "cycles"), 4, 0.1);
}
END_TEST

START_TEST(a_ddr_node_is_its_channel) {
    g_autoptr(json_t) report = run(PLAIN, HEADER "1,1,0,0,read,0,1,65536\n2,2,1,0,read,0,0,65536\n"
                                                 "3,3,0,0,write,5,7,100");
    ck_assert_int_eq(integer_at(entry_named(report, "resources", "ddr0"), "bytes"), 131072);
    ck_assert_int_eq(integer_at(entry_named(report, "resources", "noc1.node0.out"), "bytes"),
                     65536);
    ck_assert_int_eq(integer_at(entry_named(report, "resources", "ddr11"), "bytes"), 100);
    ck_assert_double_eq_tol(report_number(report, "cycles"), 131072 / 22.3 + 200, 200);
    g_autoptr(json_t) coolidge = run("coolidge", HEADER "0,0,0,0,read,0,2,4096");
    ck_assert_int_eq(integer_at(entry_named(coolidge, "resources", "ddr1"), "bytes"), 4096);
}
END_TEST

START_TEST(loopback_sends_a_local_copy_through_the_ports) {
    g_autoptr(json_t) looped = run("wormhole", HEADER "1,1,0,0,read,1,1,4096");
    g_autoptr(json_t) direct = run("wormhole, dma.loopback: no", HEADER "1,1,0,0,read,1,1,4096");
    ck_assert_int_eq(integer_at(looped, "bytes.noc"), 4096);
    ck_assert_int_eq(integer_at(direct, "bytes.noc"), 0);
}
END_TEST

START_TEST(a_multicast_is_a_reservation_and_a_write) {
    int64_t write = cycles_of(PLAIN, HEADER "1,1,0,0,write,3,2,64");
    static const char one[] = WIDE_HEADER "1,1,0,0,multicast,3,2,64,3,2";
    ck_assert_int_eq(cycles_of(PLAIN, one), write + 2 + 3 * 16);
    // The acknowledgement is one flit, which enters, goes 8 + 11 hops and leaves.
    ck_assert_int_eq(cycles_of(PLAIN ", dma.acknowledge_multicasts: no", one),
                     write + 2 + 3 * 16 - (1 + 6 + 19 * 9 + 5));
    // Three packets do not reserve their 3 hops. Nor do their requests wait 6 cycles for a tail.
    ck_assert_int_eq(cycles_of(PLAIN, WIDE_HEADER "1,1,0,0,multicast,3,2,32768,3,2") -
                         cycles_of(PLAIN, WIDE_HEADER "1,1,0,0,linked_multicast,3,2,32768,3,2"),
                     3 * (2 + 3 * 16 + 6));
}
END_TEST

// The rectangle holds the issuer, at (4, 1), and two nodes of DDR, in column 5.
START_TEST(a_multicast_reaches_each_scratchpad_of_its_rectangle) {
    g_autoptr(json_t) report = run("wormhole", WIDE_HEADER "4,1,0,0,multicast,4,1,1000,6,2");
    int64_t received = 0, on_links = 0;
    const json_t *resources = report_get(report, "resources");
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const char *name = json_string_value(report_get(resource, "name"));
        received += g_str_has_suffix(name, ".in") ? integer_at(resource, "bytes") : 0;
        on_links += strstr(name, "link") ? integer_at(resource, "bytes") : 0;
    }
    ck_assert_int_eq(received, 4 * 1000);
    ck_assert_int_eq(on_links, 4 * 1000);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 0);
    ck_assert_double_eq(report_number(report, "metrics.multicasts"), 1);
}
END_TEST

static double cycles_of_second_issuer(const char *machine, const char *program) {
    g_autoptr(json_t) report = run(machine, program);
    return report_number(json_array_get(report_get(report, "pes"), 1), "cycles.dma");
}

// Both cross the link from (2, 1) to (3, 1). The long one's head passes (2, 1) at cycle 36, and its
// tail 257 cycles later. The short one is there at cycle 106. Even to pass, it waits for a piece or
// two.
START_TEST(ordered_writes_do_not_pass_each_other) {
    static const char program[] = HEADER "1,1,0,0,write,4,1,8192\n2,1,0,100,write,3,1,64";
    double passing = cycles_of_second_issuer(PLAIN ", dma.ordered_writes: no", program);
    ck_assert_double_eq_tol(cycles_of_second_issuer(PLAIN, program) - passing, 36 + 257 - 106 - 6,
                            4);
}
END_TEST

// At 8 bytes a cycle, DDR takes 1024 cycles for a packet that a link carries in 257.
START_TEST(a_packet_streams_into_ddr_and_holds_its_path) {
#define SLOW_DDR PLAIN ", ddr.bytes_per_cycle: 8"
    static const char write[] = HEADER "1,1,0,0,write,5,1,8192";
    int64_t stored_first = cycles_of(SLOW_DDR ", dma.cut_through: no", write);
    ck_assert_double_eq_tol((double)(stored_first - cycles_of(SLOW_DDR, write)), 257, 16);
    static const char behind[] = HEADER "1,1,0,0,write,5,1,8192\n4,1,0,100,write,6,1,64";
    ck_assert_double_eq_tol(cycles_of_second_issuer(SLOW_DDR, behind) -
                                cycles_of_second_issuer(SLOW_DDR ", dma.cut_through: no", behind),
                            1024 - 257, 64);
}
END_TEST

// Node (3, 1) takes 1028 cycles to answer each of 12 reads. With 2 pending, the last request leaves
// the link from (2, 1) when the tenth answer has gone. A write to another node waits behind it.
START_TEST(waiting_reads_block_what_is_behind_them) {
#define SLOW_REPLIES "wormhole, dma.reply_bytes_per_cycle: 8, noc.pending_requests: "
    g_autoptr(GString) program = g_string_new(HEADER);
    for (int i = 0; i < 12; i++)
        g_string_append(program, "1,1,0,0,read,3,1,8192\n");
    g_string_append(program, "2,1,0,4000,write,4,1,64\n");
    double passing = cycles_of_second_issuer(SLOW_REPLIES "auto", program->str);
    double blocked = cycles_of_second_issuer(SLOW_REPLIES "2", program->str);
    ck_assert_double_eq_tol(blocked - passing, 10 * 1028 - 4000, 64);
}
END_TEST

START_TEST(a_program_reads_the_same_however_it_was_saved) {
    ck_assert_int_eq(cycles_of("wormhole",
                               "\xef\xbb\xbfMy trace\r\n\r\nOP; Peer X;peer-y;Y;X;"
                               "Bytes\r\nRead ;5;2;1;1;2048,0;\r\n;;\r\nWAIT;;;1;1\r\n"),
                     cycles_of("wormhole", HEADER "1,1,0,0,read,5,2,2048\n1,1,0,0,wait,,,\n"));
}
END_TEST

static const char *const bad_programs[][3] = {
    {"wormhole", HEADER "\n1,1,0,0,copy,1,2,64", "program.csv:3:5: unknown op 'copy'"},
    {"wormhole", HEADER "10,1,0,0,wait", ":2:1: the node is off the grid: x must be"},
    {"wormhole", HEADER "1,1,0,0,read,1,12,64", ":2:7: the node is off the grid: peer_y"},
    {"wormhole", HEADER "1,1,0,0,read,1,2,-64", ":2:8: bytes must be a whole number from 0"},
    {"wormhole", HEADER "1,1,0,0.5,read,1,2,64", ":2:4: delay_cycles must be a whole number"},
    {"wormhole", HEADER "1,1,2,0,wait", ":2:3: noc must be a whole number from 0 to 1"},
    {"wormhole", HEADER "1,1,0,0,read,1,2", ":2:8: bytes is missing"},
    {"wormhole", HEADER "1,1,0,0,read,1,2,many", ":2:8:"},
    {"wormhole", HEADER "1,1,0,0,read,1,2,4,096", ":2:9: the row has more cells"},
    {"wormhole", HEADER, ":1:5: the program has no row"},
    {"wormhole", "1,1,0,0,read,1,2,64", "no header names the column op"},
    {"wormhole", "x,y,op,peer_x,peer_y\n", "no column bytes"},
    {"wormhole", "x,y,noc,delay,op,peer_x,peer_y,bytes\n", "no column delay_cycles"},
    {"wormhole, pes_per_cluster: 1", HEADER "1,1,0,0,wait\n1,1,1,0,wait", ":3:3: node (1, 1)"},
    {"coolidge", HEADER "2,1,0,0,wait", "node (2, 1) has no cluster"},
    {"coolidge", HEADER "0,0,0,0,read,2,2,64", "neither a scratchpad nor DDR"},
    {"wormhole", HEADER "1,1,0,0,multicast,1,1,64", ":2:5: a multicast needs the columns peer_x2"},
    {"wormhole", WIDE_HEADER "1,1,0,0,multicast,1,1,64,2", ":2:10: peer_y2 is missing"},
    {"wormhole", WIDE_HEADER "1,1,0,0,multicast,1,1,64,10,1", ":2:9: the node is off the grid"},
    {"wormhole", WIDE_HEADER "1,1,1,0,multicast,2,2,64,1,2", ":2:9: peer_x2 must be at least"},
    {"wormhole", WIDE_HEADER "1,1,1,0,multicast,2,2,64,2,1", ":2:10: peer_y2 must be at least"},
    {"wormhole", WIDE_HEADER "1,1,0,0,multicast,5,0,64,5,11", "no node from (5, 0) to (5, 11)"},
    {"stream", HEADER, "needs a packet network"},
};

START_TEST(a_bad_row_is_refused_with_its_line) {
    assert_refused(NULL, STATUS_BAD_INPUT, bad_programs[_i][2], EXPERIMENT, bad_programs[_i][0],
                   scratch_file("program.csv", bad_programs[_i][1]));
}
END_TEST

START_TEST(without_a_file_each_cluster_reads_from_the_next) {
    g_autoptr(json_t) report = sound_report_of(NULL, "{machine: coolidge, kernel: transfers}");
    ck_assert_int_eq(integer_at(report, "bytes.noc"), 5 * 65536);
    assert_refused(NULL, STATUS_BAD_INPUT, "absent.csv", EXPERIMENT, "coolidge", "absent.csv");
}
END_TEST

START_TEST(numeric_kernels_run_on_wormhole) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, "{machine: wormhole, kernel: matmul, problem: {n: 48}}");
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(
        SUITE("transfers", a_transfer_is_a_round_trip, delays_overlap_the_issue_and_follow_a_wait,
              rates_limit_a_long_transfer, a_greedy_flow_takes_what_a_throttled_one_leaves,
              a_ddr_node_is_its_channel, loopback_sends_a_local_copy_through_the_ports,
              a_multicast_is_a_reservation_and_a_write,
              a_multicast_reaches_each_scratchpad_of_its_rectangle,
              ordered_writes_do_not_pass_each_other, a_packet_streams_into_ddr_and_holds_its_path,
              waiting_reads_block_what_is_behind_them,
              a_program_reads_the_same_however_it_was_saved,
              without_a_file_each_cluster_reads_from_the_next, numeric_kernels_run_on_wormhole),
        a_bad_row_is_refused_with_its_line, TS_COUNT(bad_programs));
}
