// Two laws that any chip obeys, tried on random machines, kernels and pipelines:
// no reported rate exceeds what a resource can carry, and a better part makes no slower chip.
#include "study/experiment/file.h"
#include "tests/support/support.h"

#include <math.h>

// Each round has its own seed. Raise this for a longer search.
enum { ROUNDS = 12 };

#define ONE_OF(random, ...)                                                                        \
    ((const int[]){                                                                                \
        __VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const int[]){__VA_ARGS__})))]

static void add_key(GString *text, const char *key, int value) {
    g_string_append_printf(text, ", %s: %d", key, value);
}

// Its parts are narrow or slow enough to be made better.
static char *machine_to_improve(GRand *random, bool has_dma) {
    g_autofree char *base = random_machine(random, has_dma);
    bool is_raw = !has_dma && g_rand_boolean(random);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{base: %s", is_raw ? "raw" : base);
    add_key(text, "pe.access_bytes", ONE_OF(random, 4, 8, 32));
    add_key(text, "pe.fma_cycles", ONE_OF(random, 1, 4));
    add_key(text, "clock_mhz", ONE_OF(random, 400, 1100, 2000));
    add_key(text, "scratchpad.interleave_bytes", 256);
    if (has_dma) {
        static const char *const devices[] = {"flat",        "ddr4_3200", "ddr4_3200_spread",
                                              "lpddr4_2400", "gddr6",     "hbm2"};
        g_string_append_printf(text, ", ddr.device: %s",
                               devices[g_rand_int_range(random, 0, G_N_ELEMENTS(devices))]);
        add_key(text, "scratchpad.bank_bytes", ONE_OF(random, 4, 16, 32));
        add_key(text, "dma.bytes_per_cycle", ONE_OF(random, 4, 16, 4096));
        add_key(text, "dma.reply_bytes_per_cycle", ONE_OF(random, 8, 4096));
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

static char *random_kernel(GRand *random, bool has_dma) {
    static const struct {
        const char *name, *size;
        int least, most;
        const char *more;
    } kernels[] = {
        {"dot", "n", 1, 300, "batch: 9"},
        {"matmul", "n", 1, 20, "m: 12"},
        {"fft", "batch", 1, 4, "n: 64"},
        {"conv", "n", 20, 200, "taps: 7"},
        {"cfar", "n", 64, 160, "rows: 3"},
        {"blur", "width", 4, 40, "height: 9"},
        {"qr", "n", 2, 8, "m: 12"},
        {"transpose", "n", 2, 40, "m: 24"},
        {"magnitude", "n", 1, 400, "batch: 3"},
        {"slice", "n", 9, 900, "step: 3"},
    };
    int k = g_rand_int_range(random, 0, G_N_ELEMENTS(kernels));
    int size = g_rand_int_range(random, kernels[k].least, kernels[k].most + 1);
    bool is_blocked = has_dma && g_rand_int_range(random, 0, 3);
    return g_strdup_printf("kernel: %s, problem: {%s: %d, %s}, mapping: {style: %s}",
                           kernels[k].name, kernels[k].size, size, kernels[k].more,
                           is_blocked ? "blocked" : "stream");
}

// ---- No reported rate exceeds what a resource can carry ----

static double machine_number(const json_t *report, const char *key) {
    return report_number(report_get(report, "experiment.machine"), key);
}

// From the machine's keys, and not from the resource's own count of busy cycles.
static double peak_bytes_per_cycle(const json_t *report, const json_t *resource) {
    const char *kind = json_string_value(report_get(resource, "kind"));
    if (g_str_equal(kind, "ddr"))
        return machine_number(report, "ddr.bytes_per_cycle");
    if (g_str_equal(kind, "bank"))
        return machine_number(report, "scratchpad.bank_bytes");
    if (g_str_has_suffix(json_string_value(report_get(resource, "name")), "replies"))
        return machine_number(report, "dma.reply_bytes_per_cycle");
    double link = machine_number(report, "noc.link_bytes");
    return g_str_equal(kind, "dma") ? fmin(link, machine_number(report, "dma.bytes_per_cycle"))
                                    : link;
}

// That all the run's work could be done in so many cycles.
static void assert_possible_in(const json_t *report, double cycles, const char *text) {
    size_t i;
    json_t *item;
    cycles *= 1 + 1e-9;
    json_array_foreach(report_get(report, "resources"), i, item) {
        double least = report_number(item, "bytes") / peak_bytes_per_cycle(report, item);
        ck_assert_msg(least <= cycles && report_number(item, "utilization") <= 1,
                      "%s needs %g cycles, and has %g: %s",
                      json_string_value(report_get(item, "name")), least, cycles, text);
    }
    json_array_foreach(report_get(report, "pes"), i, item) {
        double held = report_number(report, "cycles") - report_number(item, "cycles.idle");
        ck_assert_msg(held <= cycles, "a PE is held for %g of %g cycles: %s", held, cycles, text);
    }
    double ddr_bytes =
        report_number(report, "bytes.ddr_read") + report_number(report, "bytes.ddr_written");
    double ddr_peak =
        machine_number(report, "ddr.channels") * machine_number(report, "ddr.bytes_per_cycle");
    ck_assert_msg(ddr_bytes <= cycles * ddr_peak, "DDR: %s", text);
    double peak = (double)json_array_size(report_get(report, "pes")) *
                  report_number(report, "peak_ops_per_tile_cycle");
    ck_assert_msg(report_number(report, "ops.executed") <= cycles * peak, "operations: %s", text);
}

static void assert_rates_are_possible(const char *text) {
    g_autoptr(json_t) report = report_of("%s", text);
    double hertz = machine_number(report, "clock_mhz") * 1e6;
    double frames = report_number(report, "frames.count");
    assert_possible_in(report, report_number(report, "seconds") * hertz, text);
    if (frames > 1) {
        assert_possible_in(report, frames * report_number(report, "frames.period_cycles"), text);
        assert_possible_in(report, frames * hertz / report_number(report, "frames.per_second"),
                           text);
    }
}

START_TEST(no_kernel_outruns_its_machine) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    bool has_dma = _i % 3;
    g_autofree char *machine = machine_to_improve(random, has_dma);
    g_autofree char *kernel = random_kernel(random, has_dma);
    g_autofree char *text = g_strdup_printf("{machine: %s, frames: %d, %s}", machine,
                                            g_rand_int_range(random, 1, 3), kernel);
    assert_rates_are_possible(text);
}
END_TEST

// A chain or a tree, whose stages may share clusters.
START_TEST(no_pipeline_outruns_its_machine) {
    static const char *const kernels[] = {"slice", "fft", "transpose"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = machine_to_improve(random, true);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{machine: %s, frames: %d, handover: %s, stages: [", machine,
                    g_rand_int_range(random, 2, 5), g_rand_boolean(random) ? "ddr" : "auto");
    for (int stage = 0, count = g_rand_int_range(random, 2, 5); stage < count; stage++) {
        int first = g_rand_int_range(random, 0, 3);
        g_string_append_printf(text, "{name: s%d, kernel: %s, first_cluster: %d, ", stage,
                               kernels[g_rand_int_range(random, 0, 3)], first);
        g_string_append_printf(text, "mapping: {clusters: %d}, ",
                               g_rand_int_range(random, 1, 4 - first));
        if (stage)
            g_string_append_printf(text, "inputs: {x: {from: s%d}}}, ",
                                   g_rand_int_range(random, 0, stage));
        else
            g_string_append(text, "inputs: {x: {signal: echoes, pulses: 8, gates: 64}}}, ");
    }
    assert_rates_are_possible(g_string_append(text, "]}")->str);
}
END_TEST

// A frame is 256 KiB, which each stage reads and writes, through two channels of 25.6 GB/s.
START_TEST(two_frames_come_no_faster_than_many) {
    static const char form[] =
        "{machine: coolidge, frames: %d, handover: ddr, stages: ["
        "{name: a, kernel: slice, problem: {batch: 64, n: 1024}, mapping: {clusters: 2}},"
        "{name: b, kernel: slice, inputs: {x: {from: a}}, mapping: {clusters: 2}}]}";
    g_autoptr(json_t) two = report_of(form, 2);
    g_autoptr(json_t) many = report_of(form, 12);
    double period = report_number(two, "frames.period_cycles");
    ck_assert_double_ge(period, 4 * 256 * 1024 / (2 * 25.6 / 1.1));
    ck_assert_double_eq_tol(period, report_number(many, "frames.period_cycles"), 0.02 * period);
}
END_TEST

// ---- A wider or faster part does not slow a fixed mapping by more than contention explains ----

// More DDR channels are not here: they add nodes to the network, and so lengthen its paths.
static const struct {
    const char *key;
    double factor;
} improvements[] = {
    {"pe.lanes", 8},
    {"pe.access_bytes", 8},
    {"pe.fma_cycles", 0.25},
    {"pe.divide_cycles", 0.25},
    {"pe.root_cycles", 0.25},
    {"barrier_cycles", 0.25},
    {"scratchpad.banks", 4},
    {"scratchpad.bank_bytes", 8},
    {"scratchpad.latency_cycles", 0.25},
    {"scratchpad.remote_latency_cycles", 0.25},
    {"cache.bytes", 4},
    {"cache.hit_cycles", 0.25},
    {"dma.threads", 4},
    {"dma.issue_cycles", 0.25},
    {"dma.setup_cycles", 0.25},
    {"dma.queue_jobs", 4},
    {"dma.window_packets", 4},
    {"dma.bytes_per_cycle", 4},
    {"dma.reply_bytes_per_cycle", 4},
    {"ddr.bytes_per_cycle", 4},
    {"ddr.latency_cycles", 0.25},
    {"noc.link_bytes", 8},
    {"noc.hop_cycles", 0.25},
    {"noc.buffer_flits", 4},
    {"noc.virtual_channels", 4},
};

// The cycles that the PEs would have taken with no one to wait for.
static double own_cycles(const json_t *report) {
    size_t i;
    json_t *pe;
    double sum = 0;
    json_array_foreach(report_get(report, "pes"), i, pe)
        sum += report_number(pe, "cycles.compute") + report_number(pe, "cycles.overhead") +
               report_number(pe, "cycles.memory");
    return sum;
}

// From 0 to 1: the share of their tasks' time that PEs wait, or the busiest resource's utilization.
static double contention_of(const json_t *report) {
    size_t i;
    json_t *item;
    double held = 0, busiest = 0;
    json_array_foreach(report_get(report, "pes"), i, item)
        held += report_number(report, "cycles") - report_number(item, "cycles.idle");
    json_array_foreach(report_get(report, "resources"), i, item)
        busiest = fmax(busiest, report_number(item, "utilization"));
    return fmax(1 - own_cycles(report) / held, busiest);
}

// Requests that come sooner can be served in a worse order, which lengthens waits by a part. It
// never adds to a PE's own cycles, unless a wait for data used to hide a multiply-add's latency.
static void assert_no_slower(const json_t *before, const char *assignment, const char *text) {
    g_autofree char *saved = json_dumps(report_get(before, "experiment"), REPORT_JSON_FLAGS);
    g_autoptr(Node) experiment = experiment_of("%s", saved);
    ck_assert(experiment_set(experiment, assignment, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) after = report_of_experiment(experiment, (RunOptions){0}, &error);
    ck_assert_msg(after != NULL, "%s: %s", assignment, error ? error->message : "");
    double uncovered = machine_number(after, "pe.fma_cycles") > 1 ? 0.05 : 0;
    ck_assert_msg(own_cycles(after) <= (1 + uncovered) * own_cycles(before),
                  "%s raises the PEs' own cycles from %g to %g: %s", assignment, own_cycles(before),
                  own_cycles(after), text);
    double slowdown = report_number(after, "cycles") / report_number(before, "cycles") - 1;
    ck_assert_msg(slowdown <= 0.01 + 0.25 * contention_of(before), "%s costs %.1f%%: %s",
                  assignment, 100 * slowdown, text);
}

START_TEST(a_better_part_is_no_slower) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    bool has_dma = _i % 4;
    g_autofree char *machine = machine_to_improve(random, has_dma);
    g_autofree char *kernel = random_kernel(random, has_dma);
    g_autofree char *text = g_strdup_printf("{machine: %s, %s}", machine, kernel);
    g_autoptr(json_t) before = sound_report_of(NULL, "%s", text);
    for (size_t i = 0; i < G_N_ELEMENTS(improvements); i++) {
        double value = machine_number(before, improvements[i].key);
        double better = ceil(value * improvements[i].factor);
        // A part that the machine lacks is 0 or auto.
        if (isnan(value) || better == value)
            continue;
        g_autofree char *assignment = g_strdup_printf("machine.%s=%g", improvements[i].key, better);
        assert_no_slower(before, assignment, text);
    }
}
END_TEST

// Each of these was once slower. The values go from worse to better.
static const struct {
    const char *experiment, *key;
    int values[4];
} ladders[] = {
    {"machine: {base: coolidge, scratchpad.interleave_bytes: 256}, kernel: fft, "
     "problem: {n: 256, batch: 8}",
     "scratchpad.bank_bytes",
     {32, 64, 128, 256}},
    {"machine: {base: coolidge, dma.bytes_per_cycle: 4}, kernel: dot, problem: {n: 64, batch: 40}",
     "noc.link_bytes",
     {32, 64, 256, 1024}},
    {"machine: {base: coolidge, pe.access_bytes: 1024}, kernel: dot, problem: {n: 256, batch: 80}",
     "pe.lanes",
     {2, 16, 64, 256}},
    {"machine: {base: coolidge, ddr.bytes_per_cycle: 16}, kernel: transpose, problem: {n: 33}, "
     "mapping: {style: stream, r: 8}",
     "ddr.latency_cycles",
     {200, 100, 50, 1}},
};

START_TEST(known_parts_are_no_slower) {
    g_autoptr(json_t) first = report_of("{%s}", ladders[_i].experiment);
    g_autofree char *saved = json_dumps(report_get(first, "experiment"), REPORT_JSON_FLAGS);
    double best = INFINITY;
    for (int step = 0; step < 4; step++) {
        g_autoptr(Node) experiment = experiment_of("%s", saved);
        g_autofree char *assignment =
            g_strdup_printf("machine.%s=%d", ladders[_i].key, ladders[_i].values[step]);
        ck_assert(experiment_set(experiment, assignment, NULL));
        g_autoptr(json_t) report = report_of_experiment(experiment, (RunOptions){0}, NULL);
        double cycles = report_number(report, "cycles");
        ck_assert_msg(cycles <= 1.01 * best, "%s: %g cycles after %g", assignment, cycles, best);
        best = fmin(best, cycles);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("laws", two_frames_come_no_faster_than_many);
    suite_add_seeds(suite, no_kernel_outruns_its_machine, 2 * ROUNDS);
    suite_add_seeds(suite, no_pipeline_outruns_its_machine, ROUNDS);
    suite_add_seeds(suite, a_better_part_is_no_slower, ROUNDS);
    return suite_add_loop(suite, known_parts_are_no_slower, G_N_ELEMENTS(ladders));
}
