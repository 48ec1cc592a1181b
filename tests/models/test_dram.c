// The DRAM's rules, through the requests kernel. Times are worked out by hand, in the device's
// clocks: the machine's cycle is one of them.
#include "tests/support/support.h"

// DDR4-3200: tBURST 4, CL 22, CWL 16, tRCD 22, tRP 22, tRAS 52, tRTP 12, tWR 24, tCCD 4 and 8,
// tRRD 4 and 8, tFAW 34, tWTR 4 and 12, tRTRS 1, tRFC 560, tREFI 12480.
#define EXPERIMENT                                                                                 \
    "{machine: {base: {base: coolidge, clock_mhz: 1600, ddr: {device: ddr4_3200, channels: 1, "    \
    "latency_cycles: 0}}, %s}, kernel: requests, problem: {outstanding: %d}, inputs: {program: "   \
    "'%s'}}"

enum { COLUMN = 64, GROUP = 1 << 13, BANK = 1 << 15, RANK = 1 << 17, ROW = 1 << 18 };
// A request takes a clock to reach its bank's queue. So the first activate is at 1, the first read
// at 23, and its data ends at 49.
enum { FIRST = 1 + 22, READ_DATA = 22 + 4, WRITE_DATA = 16 + 4 };

typedef struct {
    const char *op;
    int address, bytes;
} Request;

#define R(address)                                                                                 \
    { "read", (address), 64 }
#define W(address)                                                                                 \
    { "write", (address), 64 }

static json_t *replay(const char *keys, int outstanding, const Request *requests) {
    g_autoptr(GString) text = g_string_new("address,op,bytes\n");
    for (; requests->op; requests++)
        g_string_append_printf(text, "%d,%s,%d\n", requests->address, requests->op,
                               requests->bytes);
    return sound_report_of(NULL, EXPERIMENT, keys, outstanding,
                           scratch_file("requests.csv", text->str));
}

static const struct {
    const char *rule, *keys;
    int outstanding;
    Request requests[7];
    int cycles, activates, hits, misses;
} rules[] = {
    {"tRCD and CL", "", 0, {R(0)}, FIRST + READ_DATA, 1, 0, 0},
    {"CWL", "", 0, {W(0)}, FIRST + WRITE_DATA, 1, 0, 0},
    {"tRCD_write", "ddr.device: {tRCD_write: 9}", 0, {W(0)}, 1 + 9 + WRITE_DATA, 1, 0, 0},
    {"tCCD_L", "", 0, {R(0), R(COLUMN)}, FIRST + 8 + READ_DATA, 1, 1, 0},
    {"a run", "", 0, {{"read", 0, 512}}, FIRST + 7 * 8 + READ_DATA, 1, 7, 0},
    {"tCCD_S",
     "",
     0,
     {R(0), R(GROUP), R(COLUMN), R(GROUP + COLUMN)},
     FIRST + 3 * 4 + READ_DATA,
     2,
     2,
     0},
    {"tRRD_L", "ddr.device: {tRRD_L: 11}", 0, {R(0), R(BANK)}, FIRST + 11 + READ_DATA, 2, 0, 0},
    {"tRRD_S", "ddr.device: {tRRD_S: 7}", 0, {R(0), R(GROUP)}, FIRST + 7 + READ_DATA, 2, 0, 0},
    {"tFAW",
     "",
     0,
     {R(0), R(GROUP), R(2 * GROUP), R(3 * GROUP), R(BANK)},
     FIRST + 34 + READ_DATA,
     5,
     0,
     0},
    {"tRAS and tRP", "", 0, {R(0), R(ROW)}, FIRST + 52 + 22 + READ_DATA, 2, 0, 1},
    {"tRTP", "ddr.device: {tRAS: 0}", 0, {R(0), R(ROW)}, FIRST + 12 + 22 + 22 + READ_DATA, 2, 0, 1},
    {"tWR", "", 0, {W(0), W(ROW)}, FIRST + WRITE_DATA + 24 + 22 + 22 + WRITE_DATA, 2, 0, 1},
    {"tRTRS", "", 0, {R(0), R(RANK)}, FIRST + 4 + 1 + READ_DATA, 2, 0, 0},
    {"a hit goes first", "", 0, {R(0), R(ROW), R(COLUMN)}, FIRST + 52 + 22 + READ_DATA, 2, 1, 1},
    {"another bank goes first",
     "",
     0,
     {R(0), R(ROW), R(BANK)},
     FIRST + 52 + 22 + READ_DATA,
     3,
     0,
     1},
    {"a row stays open", "", 1, {R(0), R(COLUMN)}, FIRST + READ_DATA + 1 + READ_DATA, 1, 1, 0},
    // The write waits for the reads, and for 4 quiet clocks.
    {"reads go first",
     "",
     0,
     {R(0), W(COLUMN), R(2 * COLUMN)},
     FIRST + 8 + READ_DATA + 4 + 1 + WRITE_DATA,
     1,
     2,
     0},
    // The read comes at 1, when the write is on its way.
    {"tWTR_L", "", 0, {W(0), R(COLUMN)}, FIRST + WRITE_DATA + 12 + READ_DATA, 1, 1, 0},
    {"tWTR_S", "", 0, {W(0), R(GROUP)}, FIRST + WRITE_DATA + 4 + READ_DATA, 2, 0, 0},
    {"a narrower bus",
     "ddr.bytes_per_cycle: 4",
     0,
     {R(0), R(COLUMN)},
     FIRST + 16 + 22 + 16,
     1,
     1,
     0},
    // Every time is halved.
    {"a faster device",
     "ddr.bytes_per_cycle: 32",
     0,
     {R(0), R(ROW)},
     (FIRST + 52 + 22 + READ_DATA + 1) / 2,
     2,
     0,
     1},
    {"the PEs' clock",
     "clock_mhz: 3200",
     0,
     {R(0), R(ROW)},
     2 * (FIRST + 52 + 22 + READ_DATA),
     2,
     0,
     1},
    {"the latency includes the device's", "ddr.latency_cycles: 200", 0, {R(0)}, 200 + 4, 1, 0, 0},
    // These two blocks of 1 KiB are in different channels, and each is the first of its own.
    {"channels", "ddr.channels: 2", 0, {R(0), R(1024)}, FIRST + READ_DATA, 2, 0, 0},
};

START_TEST(each_rule_takes_its_clocks) {
    g_autoptr(json_t) report = replay(rules[_i].keys, rules[_i].outstanding, rules[_i].requests);
    int64_t cycles = integer_at(report, "cycles");
    ck_assert_msg(cycles == rules[_i].cycles, "%s: %d cycles, not %d", rules[_i].rule, (int)cycles,
                  rules[_i].cycles);
    ck_assert_int_eq(integer_at(report, "dram.activates"), rules[_i].activates);
    ck_assert_int_eq(integer_at(report, "dram.row_hits"), rules[_i].hits);
    ck_assert_int_eq(integer_at(report, "dram.row_misses"), rules[_i].misses);
}
END_TEST

// The 33rd activate waits for the window of the first. Its row is the third in its bank.
START_TEST(a_window_holds_32_activates) {
    Request requests[34] = {0};
    for (int i = 0; i < 33; i++)
        requests[i] = (Request)R(i % 16 * GROUP + i / 16 * ROW);
    g_autoptr(json_t) report = replay("ddr.device: {t32AW: 1000}", 0, requests);
    ck_assert_int_eq(integer_at(report, "cycles"), FIRST + 1000 + READ_DATA);
}
END_TEST

// Without a program, 16,384 bursts are read in order.
static json_t *stream(const char *ddr) {
    return report_of("{machine: {base: coolidge, clock_mhz: 1600, ddr: {latency_cycles: 0, %s}}, "
                     "kernel: requests, problem: {outstanding: 0}}",
                     ddr);
}

START_TEST(refresh_takes_its_share) {
    g_autoptr(json_t) without = stream("channels: 1, device: {tREFI: 0}");
    g_autoptr(json_t) with = stream("channels: 1");
    int64_t bus = INT64_C(16384) * 4;
    ck_assert_int_eq(integer_at(without, "cycles"), FIRST + 22 + bus);
    ck_assert_double_eq_tol(report_number(entry_named(without, "resources", "ddr0"), "utilization"),
                            (double)bus / (FIRST + 22 + (double)bus), 1e-9);
    // Five fall in that time. Each follows a read, and is followed by an activate. The bank groups
    // may then take a few bursts to fall into step again.
    int64_t gap = 12 + 22 + 560 + 22 - 4;
    int64_t lost = integer_at(with, "cycles") - integer_at(without, "cycles");
    ck_assert_int_ge(lost, 5 * gap);
    ck_assert_int_le(lost, 5 * (gap + 12));
}
END_TEST

// 1 MiB fills 128 rows of 8 KiB, however many channels share it.
START_TEST(addresses_are_dense_in_a_channel) {
    g_autoptr(json_t) report = stream("channels: 4, device: {tREFI: 0}");
    ck_assert_int_eq(integer_at(report, "dram.activates"), 128);
}
END_TEST

START_TEST(the_flat_model_has_no_rows) {
    g_autoptr(json_t) report = stream("channels: 1, device: flat, bytes_per_cycle: 16");
    ck_assert_int_eq(integer_at(report, "cycles"), INT64_C(16384) * 4);
    ck_assert(json_is_null(report_get(report, "dram.activates")));
}
END_TEST

static int64_t cycles_of_frames(const char *device, int frames) {
    g_autoptr(json_t) report = report_of("{machine: {base: coolidge, ddr.device: %s}, frames: %d, "
                                         "kernel: slice, problem: {batch: 50, n: 1000}}",
                                         device, frames);
    return integer_at(report, "cycles");
}

// A frame is a little longer than the interval of refresh, 8,580 cycles.
START_TEST(frames_repeat_exactly) {
    const char *device = _i ? "ddr4_3200" : "ddr4_3200_spread";
    int64_t three = cycles_of_frames(device, 3), period = cycles_of_frames(device, 4) - three;
    ck_assert_int_gt(period, 8580);
    ck_assert_int_eq(cycles_of_frames(device, 9), three + 6 * period);
}
END_TEST

// They have no addresses, and are taken as one stream. The link, at 32 bytes a cycle, is no limit.
START_TEST(transfers_run_near_the_peak) {
    g_autoptr(json_t) report =
        report_of("{machine: coolidge, kernel: transfers, inputs: {program: '%s'}}",
                  scratch_file("program.csv", "x,y,op,peer_x,peer_y,bytes\n0,0,read,2,1,1048576"));
    ck_assert_double_gt(report_number(entry_named(report, "resources", "ddr0"), "utilization"),
                        0.9);
    ck_assert_int_ge(integer_at(report, "dram.activates"), 128);
}
END_TEST

// Each row of x, of 64 KiB, has rows of DRAM to itself.
START_TEST(the_corner_turn_avoids_row_misses) {
    static const char form[] =
        "{machine: coolidge, kernel: transpose, problem: {m: 64, n: 16384}, mapping: {block: %s}}";
    g_autoptr(json_t) narrow = report_of(form, "64");
    g_autoptr(json_t) chosen = report_of(form, "auto");
    ck_assert_double_gt(report_number(narrow, "dram.row_wait_share"), 0.1);
    ck_assert_double_lt(report_number(chosen, "dram.row_wait_share"), 0.1);
    ck_assert_int_lt(integer_at(chosen, "cycles"), integer_at(narrow, "cycles"));
}
END_TEST

// Its 256 x 256 points would be cut into strips of 8 columns, whose rows all lie in one bank group.
START_TEST(a_long_fft_reaches_two_bank_groups) {
    static const char form[] =
        "{machine: coolidge, kernel: fft, problem: {n: 65536}, mapping: {chunk: %s}}";
    g_autoptr(json_t) narrow = report_of(form, "2048");
    g_autoptr(json_t) chosen = report_of(form, "auto");
    ck_assert_int_eq(integer_at(chosen, "experiment.mapping.chunk"), INT64_C(16) * 256);
    ck_assert_double_lt(report_number(chosen, "cycles"), 0.9 * report_number(narrow, "cycles"));
}
END_TEST

START_TEST(explain_finds_row_misses) {
    g_autoptr(GString) text = g_string_new("address,op\n");
    for (int row = 0; row < 100; row++)
        g_string_append_printf(text, "%d,read\n", row * ROW);
    g_autoptr(Outcome) outcome =
        shell("tilesim explain configs/validation/dram.yaml --json --set inputs.program=%s",
              scratch_file("rows.csv", text->str));
    // A read takes 4 of each 74 clocks, and could follow the last after 8. Refresh has the rest.
    assert_contains(outcome->out, "DDR waits for rows to open for 82%");
}
END_TEST

// ---- The table ----

START_TEST(a_table_of_the_users_own) {
    g_autoptr(json_t) report = replay(
        "ddr.device: {base: flat, clock_ns: 1.25, row_bytes: 1 KiB, tBURST: 2, CL: 5, CWL: 4, "
        "tRCD_read: 6, tRCD_write: 6, tRP: 7, tRAS: 20}",
        0, (Request[]){R(0), R(1024), {0}});
    ck_assert_int_eq(integer_at(report, "cycles"), INT64_C(2) * (1 + 20 + 7 + 6 + 5 + 2));
    ck_assert_double_eq(report_number(report, "experiment.machine.ddr.bytes_per_cycle"), 16);
}
END_TEST

START_TEST(a_report_holds_the_whole_device) {
    g_autoptr(Outcome) outcome =
        shell("tilesim run configs/validation/dram.yaml --json --set machine.ddr.device.CL=30");
    g_autoptr(json_t) report = json_loads(outcome->out, 0, NULL);
    g_autoptr(json_t) layered = stream("device: {CL: 30}");
    ck_assert_str_eq(json_string_value(report_get(report, "experiment.machine.ddr.device.base")),
                     "ddr4_3200");
    g_autofree char *stored = json_dumps(report_get(layered, "experiment"), 0);
    g_autoptr(json_t) again = report_of("%s", stored);
    ck_assert(json_equal(again, layered));
}
END_TEST

static const char *const bad_devices[][2] = {
    {"ddr4_320", "unknown DRAM device 'ddr4_320' (did you mean 'ddr4_3200'?)"},
    {"[hbm2]", "must be flat, a device's name or a table of timings"},
    {"{tRPP: 3}", "unknown key 'machine.ddr.device.tRPP'"},
    {"{CL: 13.75 ns}", "machine.ddr.device.CL must be a whole number"},
    {"{base: flat, CL: 3}", "lacks clock_ns, row_bytes, tBURST, CWL,"},
    {"{ranks: 3}", "ranks must be a power of two, not 3"},
    {"{ranks: 8}", "has 128 banks in a channel"},
    {"{address_order: row bank bank group column}", "address_order must be row, and then"},
    {"{tRFC: 12000}", "tREFI must be 0 or at least 24236 clocks"},
};

START_TEST(a_bad_device_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, bad_devices[_i][1],
                   "{machine: {base: coolidge, ddr.device: %s}, kernel: requests}",
                   bad_devices[_i][0]);
}
END_TEST

// ---- The program ----

START_TEST(a_program_may_be_typed_loosely) {
    g_autoptr(json_t) report = sound_report_of(
        NULL, EXPERIMENT, "", 0,
        scratch_file("loose.csv", "Two rows\n\nOp;Address\nREAD;0x10\n\nr;0X4003f\n"));
    ck_assert_int_eq(integer_at(report, "cycles"), FIRST + 52 + 22 + READ_DATA);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 128);
}
END_TEST

static const char *const bad_programs[][2] = {
    {"0,read\n", ":1:1: no header names the column op"},
    {"adress,op\n0,read\n", "the header has no column address"},
    {"address,op\n", "the program has no row after its header"},
    {"address,op\n0,load\n", ":2:2: unknown op 'load'"},
    {"address,op\n0xg,read\n", ":2:1: '0xg' is not a hexadecimal number"},
    {"address,op\n-64,read\n", ":2:1: address must be a whole number from 0"},
    {"address,op\n0x100000000,read\n", "(raise machine.ddr.bytes)"},
    {"address,op,bytes\n0,read,0\n", ":2:3: bytes must be a whole number from 1 to 4096"},
};

START_TEST(a_bad_program_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, bad_programs[_i][1], EXPERIMENT, "", 0,
                   scratch_file("bad.csv", bad_programs[_i][0]));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("dram", a_window_holds_32_activates, refresh_takes_its_share,
                         addresses_are_dense_in_a_channel, the_flat_model_has_no_rows,
                         transfers_run_near_the_peak, the_corner_turn_avoids_row_misses,
                         a_long_fft_reaches_two_bank_groups, explain_finds_row_misses,
                         a_table_of_the_users_own, a_report_holds_the_whole_device,
                         a_program_may_be_typed_loosely);
    suite_add_loop(suite, each_rule_takes_its_clocks, G_N_ELEMENTS(rules));
    suite_add_loop(suite, frames_repeat_exactly, 2);
    suite_add_loop(suite, a_bad_device_is_refused, G_N_ELEMENTS(bad_devices));
    return suite_add_loop(suite, a_bad_program_is_refused, G_N_ELEMENTS(bad_programs));
}
