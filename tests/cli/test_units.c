// Machines as data sheets give them, through every command that reads or writes their numbers.
#include "study/experiment/describe.h"
#include "tests/support/support.h"

#define DOT "kernel: dot, problem: {n: 16}"

// Coolidge's clock is 1100 MHz.
static const struct {
    const char *keys, *key;
    double value;
} settings[] = {
    {"clock_mhz: 1.2 GHz", "clock_mhz", 1200},
    {"noc.link_bytes: 512 bit", "noc.link_bytes", 64},
    {"noc.link_bytes: 256 b", "noc.link_bytes", 256},
    {"scratchpad.bytes: 2 MB", "scratchpad.bytes", 2097152},
    {"ddr.latency_cycles: 90 ns", "ddr.latency_cycles", 99},
    {"ddr.latency_cycles: 90 ns, clock_mhz: 2 GHz", "ddr.latency_cycles", 180},
    {"ddr.latency_cycles: 90, clock_mhz: 2 GHz", "ddr.latency_cycles", 90},
    {"ddr.bytes_per_cycle: 25.6 GB/s, clock_mhz: 800", "ddr.bytes_per_cycle", 32},
    {"dma.bytes_per_cycle: 88 Gbit/s", "dma.bytes_per_cycle", 10},
    {"noc.hop_cycles: 100 ps", "noc.hop_cycles", 1},
    {"energy.idle_pe_mw: 0.6 W", "energy.idle_pe_mw", 600},
    {"clock_mhz: 1100, ddr.device: flat", "ddr.bytes_per_cycle", 23},
    {"clock_mhz: 1000", "ddr.bytes_per_cycle", 25.6},
    {"clock_mhz: 1100", "ddr.latency_cycles", 200},
    {"clock_mhz: 500", "ddr.bytes_per_cycle", 51.2},
    {"clock_mhz: 550", "host.bytes_per_cycle", 57.2},
    {"clock_mhz: 550", "host.launch_cycles", 5500},
    {"clock_mhz: 550", "scratchpad.latency_cycles", 23},
    {"clock_mhz: 0.001", "ddr.bytes_per_cycle", 1e6},
};

START_TEST(a_key_takes_its_units) {
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(json_t) report =
            report_of("{machine: {base: coolidge, %s}, " DOT "}", settings[i].keys);
        double value = report_number(report_get(report, "experiment.machine"), settings[i].key);
        ck_assert_msg(value == settings[i].value, "%s gives %.17g", settings[i].keys, value);
    }
}
END_TEST

START_TEST(a_wrong_unit_is_named) {
    static const char *const refusals[][2] = {
        {"clock_mhz: 90 ns", "a number of MHz, or a frequency such as 1.1 GHz, not '90 ns'"},
        {"clock_mhz: 2 THz", "from 0.001 to 1000000 MHz, not 2 THz"},
        {"ddr.bytes_per_cycle: 25.6 GB", "or a rate such as 25.6 GB/s"},
        {"ddr.bytes_per_cycle: 3200 MT/s", "need the width of the bus"},
        {"ddr.bytes_per_cycle: 25 GBPS", "write B/s for bytes"},
        {"ddr.bytes_per_cycle: 25 B/s", "but at 1.1 GHz, 25 B/s is 2.273e-08"},
        {"ddr.latency_cycles: -0.1 ns", "ddr.latency_cycles must be from 0"},
        {"noc.hop_cycles: 0 ns", "noc.hop_cycles must be from 1"},
        {"noc.link_bytes: 12 bit", "a whole number of bytes"},
        {"clusters: 4 MB", "must be a whole number, not '4 MB'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, refusals[i][1],
                       "{machine: {base: coolidge, %s}, " DOT "}", refusals[i][0]);
    assert_refused(NULL, STATUS_BAD_INPUT, "a time", "{machine: raw, deadline: 9 cycles, " DOT "}");
}
END_TEST

START_TEST(the_clock_does_not_speed_up_memory) {
    static const char form[] =
        "{machine: {base: coolidge, clock_mhz: %d}, kernel: transpose, problem: {n: 1024}}";
    g_autoptr(json_t) slow = report_of(form, 550);
    g_autoptr(json_t) fast = report_of(form, 1100);
    ck_assert_double_eq_tol(report_number(slow, "seconds") / report_number(fast, "seconds"), 1,
                            0.1);
}
END_TEST

START_TEST(describe_shows_both_forms) {
    g_autoptr(json_t) machine = describe_named("coolidge", NULL);
    const json_t *rate = entry_named(machine, "parameters", "ddr.bytes_per_cycle");
    const json_t *barrier = entry_named(machine, "parameters", "barrier_cycles");
    ck_assert_double_eq_tol(report_number(rate, "value"), 25.6 / 1.1, 1e-12);
    ck_assert_str_eq(json_string_value(report_get(rate, "physical")), "25.6 GB/s");
    ck_assert(json_is_false(report_get(rate, "follows_clock")));
    ck_assert(json_is_true(report_get(barrier, "follows_clock")));
    g_autoptr(Outcome) text = shell("tilesim describe raw");
    assert_contains(text->out, "1.88 = 799 MB/s");
    assert_contains(text->out, "37 = 87 ns");
}
END_TEST

// Writes chip.yaml, and e.yaml, which runs on it, and runs a line in their folder.
static Outcome *on_a_data_sheet(const char *sweep, const char *line) {
    scratch_file("chip.yaml", "base: coolidge\nclock_mhz: 1 GHz\nscratchpad.bytes: 2 MB\n"
                              "noc.link_bytes: 64 b\nddr.bytes_per_cycle: 2 GB/s\n");
    g_autofree char *experiment =
        g_strdup_printf("{machine: chip.yaml, kernel: transpose, problem: {n: 64}, %s}", sweep);
    scratch_file("e.yaml", experiment);
    Outcome *outcome = shell("cd %s && %s", scratch_path(""), line);
    ck_assert_msg(outcome->status == 0, "%s: %s", line, outcome->err);
    return outcome;
}

START_TEST(every_command_notes_a_doubtful_unit) {
    static const char *const lines[] = {"tilesim run e.yaml", "tilesim describe chip.yaml",
                                        "tilesim sweep e.yaml -o out.csv",
                                        "tilesim tune e.yaml -o best.yaml"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(Outcome) outcome = on_a_data_sheet("sweep: {mapping.buffers: [1, 2]}", lines[i]);
        assert_contains(outcome->err, "chip.yaml:3:19: note: machine.scratchpad.bytes is 2097152");
        assert_contains(outcome->err,
                        "machine.noc.link_bytes is 64 bytes: in '64 b', 'b' is taken");
    }
    g_autoptr(Outcome) overridden = on_a_data_sheet(
        "",
        "tilesim run e.yaml --set machine.scratchpad.bytes=1MiB --set machine.noc.link_bytes=8");
    ck_assert_str_eq(overridden->err, "");
}
END_TEST

START_TEST(what_is_written_back_stays_physical) {
    g_autoptr(Outcome) tuned =
        on_a_data_sheet("", "tilesim tune e.yaml --budget 2 -o best.yaml >/dev/null && "
                            "tilesim run best.yaml --json --set machine.clock_mhz=500");
    g_autoptr(json_t) report = json_loads(tuned->out, 0, NULL);
    ck_assert_double_eq(report_number(report, "experiment.machine.ddr.bytes_per_cycle"), 4);

    g_autoptr(Outcome) explained = on_a_data_sheet("", "tilesim explain e.yaml");
    assert_contains(explained->out, "--set machine.ddr.bytes_per_cycle=4GB/s");

    g_autoptr(Outcome) compared =
        on_a_data_sheet("", "tilesim compare e.yaml e.yaml --json --set-b machine.clock_mhz=500");
    g_autoptr(json_t) comparison = json_loads(compared->out, 0, NULL);
    ck_assert_uint_eq(json_array_size(report_get(comparison, "changes")), 1);
}
END_TEST

START_TEST(a_sweep_of_rates_is_plotted_in_its_unit) {
    g_autoptr(Outcome) outcome = on_a_data_sheet(
        "sweep: {machine.ddr.bytes_per_cycle: [500 MB/s, 16 Gb/s]}",
        "tilesim sweep e.yaml -o out.csv && "
        "tilesim plot out.csv -x machine.ddr.bytes_per_cycle -y cycles -o out.svg && cat out.svg");
    assert_contains(outcome->out, "machine.ddr.bytes_per_cycle (GB/s)");
}
END_TEST

START_TEST(the_schema_takes_units) {
    const char *file = scratch_file(
        "chip.yaml", "{clock_mhz: 1.1 GHz, noc.link_bytes: 256 bit, scratchpad.bytes: 4 MB, "
                     "ddr: {bytes_per_cycle: 25.6 GB/s, latency_cycles: 90 ns}, "
                     "host: {bytes_per_cycle: 16 GT/s x 16 bit, launch_cycles: 1 GHz}}");
    const char *schema = scratch_path("schema.json");
    g_autoptr(Outcome) outcome = shell("tilesim schema machine >%s && PATH=/usr/bin:$PATH python3 "
                                       "tests/cli/schema_faults.py %s %s",
                                       schema, schema, file);
    assert_contains(outcome->out, "$.host.launch_cycles");
    ck_assert_ptr_null(strstr(strstr(outcome->out, "$.") + 1, "$."));
}
END_TEST

Suite *test_suite(void) {
    return SUITE("units", a_key_takes_its_units, a_wrong_unit_is_named,
                 the_clock_does_not_speed_up_memory, describe_shows_both_forms,
                 every_command_notes_a_doubtful_unit, what_is_written_back_stays_physical,
                 a_sweep_of_rates_is_plotted_in_its_unit, the_schema_takes_units);
}
