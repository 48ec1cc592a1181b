// The ranges of a machine's assumed numbers.
#include "models/machine/assumptions.h"
#include "models/machine/read.h"
#include "sim/config/embedded.h"
#include "tests/support/support.h"

static GStrv presets;

static Machine *machine_of(const char *text, GError **error) {
    g_autoptr(Node) experiment = experiment_of("machine: %s", text);
    return machine_read(node_get(experiment, "machine"), error);
}

static const Assumption *range_in(const Machine *machine, const char *key) {
    return assumption_of(machine, settings_find(machine->settings, key));
}

START_TEST(each_guess_of_a_preset_has_a_range_and_a_reason) {
    g_autoptr(Machine) machine = machine_of(presets[_i], NULL);
    for (guint i = 0; i < settings_count(machine->settings); i++) {
        const Setting *setting = settings_at(machine->settings, i);
        const char *name = setting->parameter.name, *note;
        ParameterType type = setting->parameter.type;
        bool is_number =
            type == PARAMETER_INTEGER || type == PARAMETER_REAL || type == PARAMETER_BYTES;
        const Assumption *range = assumption_of(machine, setting);
        if (is_number && setting->value.node &&
            !g_str_equal(machine_provenance(machine, name, &note), "sourced"))
            ck_assert_msg(range, "%s of %s has no range", name, presets[_i]);
        ck_assert_msg(!range || range->reason, "%s of %s has no reason", name, presets[_i]);
    }
}
END_TEST

static const struct {
    const char *machine, *key;
    double low, high; // 0 and 0 for no range
} ranges[] = {
    {"coolidge", "dma.setup_cycles", 20, 400},
    {"coolidge2", "dma.setup_cycles", 20, 400},
    // 66% of 25.6 GB/s, and of another device's 32 GB/s, at 1 GHz.
    {"{base: coolidge, clock_mhz: 1000}", "ddr.bytes_per_cycle", 16.896, 25.6},
    {"{base: coolidge, clock_mhz: 1000, ddr.device: hbm2}", "ddr.bytes_per_cycle", 21.12, 32},
    {"{base: coolidge, clock_mhz: 500}", "host.launch_cycles", 2500, 50000},
    // What the user has set is no longer a guess, unless they say so.
    {"{base: coolidge, dma: {setup_cycles: 100}}", "dma.setup_cycles", 0, 0},
    {"{base: coolidge, ddr.bytes_per_cycle: 20}", "ddr.bytes_per_cycle", 0, 0},
    {"{base: coolidge, dma.setup_cycles: 70, assumed: {dma.setup_cycles: [50%, 200 %]}}",
     "dma.setup_cycles", 35, 140},
    {"{base: coolidge, assumed: {DMA: {Setup-Cycles: [90, 0.1 us]}}}", "dma.setup_cycles", 90, 110},
    {"{base: coolidge, assumed: {scratchpad.bytes: [2 MiB, 4 MiB, why]}}", "scratchpad.bytes",
     2 << 20, 4 << 20},
    {"{base: coolidge, assumed: {dma.cut_through: [false, true]}}", "dma.cut_through", 0, 1},
    {"{base: coolidge, assumed: {barrier_cycles: [50, 60]}}", "barrier_cycles", 40, 60},
};

START_TEST(a_range_is_read) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Machine) machine = machine_of(ranges[_i].machine, &error);
    ck_assert_msg(machine, "%s", error->message);
    const Assumption *range = range_in(machine, ranges[_i].key);
    ck_assert_int_eq(range != NULL, ranges[_i].high > 0);
    ck_assert_double_eq_tol(range ? range->ends[END_LOW] : 0, ranges[_i].low, 1e-6);
    ck_assert_double_eq_tol(range ? range->ends[END_HIGH] : 0, ranges[_i].high, 1e-6);
}
END_TEST

static const char *const refusals[][2] = {
    {"[1, 2]", "machine.assumed takes keys with values, not a list"},
    {"{dma.setup_cycle: [1, 2]}", "did you mean 'dma.setup_cycles'"},
    {"{barrier_cycles: 5}", "barrier_cycles must be [low, high]"},
    {"{barrier_cycles: {low: 5, high: 6}}", "barrier_cycles must be [low, high]"},
    {"{barrier_cycles: [5, 60, one, two]}", "quote a reason that has a comma"},
    {"{barrier_cycles: [60, 5]}", "low end first, not [60, 5]"},
    {"{barrier_cycles: [0, 60]}", "range of barrier_cycles must be from 1 to"},
    {"{barrier_cycles: [5, 2 GB/s]}", "range of barrier_cycles must be a whole number"},
    {"{barrier_cycles: [5, [60]]}", "takes a single value, not a list"},
    {"{dma.bytes_per_cycle: [50%, 100%]}", "is auto, so its range cannot be in percent"},
    {"{dma.bytes_per_cycle: [8, auto]}", "takes numbers, not auto"},
    {"{noc.topology: [mesh, torus]}", "noc.topology is not a number"},
    {"{clusters: [4, 5]}", "clusters is the machine's shape"},
};

START_TEST(a_bad_range_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, refusals[_i][1],
                   "{machine: {base: coolidge, assumed: %s}, kernel: dot}", refusals[_i][0]);
}
END_TEST

START_TEST(describe_shows_a_range_with_its_reason) {
    const char *file = scratch_file("chip.yaml", "base: coolidge\nnoc.hop_cycles: 6\n"
                                                 "assumed: {noc.hop_cycles: [7, 8, a guess]}\n");
    g_autoptr(Outcome) outcome = shell("tilesim describe %s", file);
    assert_contains(outcome->out, "from 20 to 400: a descriptor from the scratchpad");
    assert_contains(outcome->out, "from 6 to 8: a guess");
    assert_contains(outcome->err, "chip.yaml:3:27: note: noc.hop_cycles is 6, outside its assumed");
}
END_TEST

Suite *test_suite(void) {
    presets = embedded_names("machines");
    Suite *suite = SUITE("assumptions", describe_shows_a_range_with_its_reason);
    suite_add_loop(suite, each_guess_of_a_preset_has_a_range_and_a_reason,
                   (int)g_strv_length(presets));
    suite_add_loop(suite, a_range_is_read, G_N_ELEMENTS(ranges));
    return suite_add_loop(suite, a_bad_range_is_refused, G_N_ELEMENTS(refusals));
}
