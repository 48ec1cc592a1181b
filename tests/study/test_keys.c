// No key is an ornament: each changes the report of some experiment.
#include "study/experiment/describe.h"
#include "study/experiment/file.h"
#include "study/experiment/stage/catalogue.h"
#include "tests/support/support.h"

// Without the experiment, which would differ whatever the key did. NULL if it is refused.
static json_t *results_of(const Node *experiment, json_t **filled) {
    json_t *report = report_of_experiment(experiment, (RunOptions){0}, NULL);
    if (filled)
        *filled = json_incref(json_object_get(report, "experiment"));
    json_object_del(report, "experiment");
    return report;
}

static GStrv other_values(const json_t *row, const json_t *present) {
    const char *type = json_string_value(json_object_get(row, "type"));
    const char *choices = json_string_value(json_object_get(row, "choices"));
    double value = json_is_number(present) ? json_number_value(present) : 4;
    g_autofree char *numbers =
        g_strdup_printf("%.0f, %.0f, 1, 2, 4, 0, 32, 65536", value * 2, value / 2);
    return g_strsplit(choices                        ? choices
                      : g_str_equal(type, "boolean") ? "true, false"
                      : g_str_equal(type, "tree")    ? "flat, yx, [[2,2]], {worker_0_0: [4,9]}"
                                                     : numbers,
                      ", ", -1);
}

static bool changes(const char *text, const char *key, const json_t *row) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(json_t) filled = NULL;
    g_autoptr(json_t) base = results_of(experiment, &filled);
    ck_assert_msg(base != NULL, "refused: %s", text);
    g_auto(GStrv) values = other_values(row, report_get(filled, key));
    for (size_t i = 0; values[i]; i++) {
        g_autofree char *assignment = g_strconcat(key, "=", values[i], NULL);
        ck_assert(experiment_set(experiment, assignment, NULL));
        g_autoptr(json_t) varied = results_of(experiment, NULL);
        // All that DDR's size decides is whether the problem fits.
        if (varied ? !json_equal(base, varied) : g_str_equal(assignment, "machine.ddr.bytes=4"))
            return true;
    }
    return false;
}

static void expect_changes(const json_t *rows, const char *section, const char *const *texts) {
    ck_assert_ptr_nonnull(texts[0]);
    g_autoptr(GString) idle = g_string_new(NULL);
    size_t i;
    json_t *row;
    json_array_foreach(rows, i, row) {
        const char *name = json_string_value(json_object_get(row, "name"));
        g_autofree char *key = g_strconcat(section, ".", name, NULL);
        // A kernel may have one style, each names its tasks, and switching changes only with DMA.
        bool matters =
            g_strv_contains((const char *[]){"style", "placement", "noc.switching", NULL}, name);
        // An FFT's output and a QR have one type only.
        matters |= g_str_equal(name, "output_type") && strstr(texts[0], "kernel: fft");
        matters |= g_str_has_suffix(name, "type") && strstr(texts[0], "kernel: qr");
        // test_dram.c holds each of these to its clocks.
        matters |= g_str_has_prefix(name, "ddr.device.");
        for (size_t j = 0; !matters && texts[j]; j++)
            matters = changes(texts[j], key, row);
        if (!matters)
            g_string_append_printf(idle, " %s", key);
    }
    ck_assert_msg(!idle->len, "nothing changes with%s, in %s", idle->str, texts[0]);
}

#define EVERY_UNIT(machine, options)                                                               \
    ("{machine: " machine                                                                          \
     ", kernel: tests/study/every_unit.cl, problem: {global: 16, options: " options                \
     ", args: {n: 40, x: {shape: 4096, fill: random}, y: {shape: 16}, bytes: {shape: [16, 8]}}}}")

#define MATMUL(machine, type)                                                                      \
    ("{machine: " machine ", kernel: matmul, problem: {n: 64, type: " type                         \
     "}, mapping: {clusters: 1}}")

START_TEST(each_machine_key_matters) {
    g_autofree char *transfers = g_strdup_printf(
        "{machine: wormhole, kernel: transfers, inputs: {program: %s}}",
        scratch_file("program.csv", "x,y,noc,delay_cycles,op,peer_x,peer_y,bytes,peer_x2,peer_y2\n"
                                    "7,7,0,0,multicast,8,8,64,9,9\n"
                                    "1,1,0,0,read,1,1,8192\n2,1,0,0,write,4,1,65536\n"
                                    "3,1,0,0,write,4,1,65536\n4,1,0,0,read,2,1,65536\n"));
    const char *const texts[] = {
        EVERY_UNIT("coolidge", "''"),
        "{machine: coolidge, kernel: qr, problem: {n: 24}}",
        "{machine: coolidge, kernel: magnitude, problem: {n: 256}}",
        "{machine: coolidge, kernel: blur, problem: {width: 300, height: 40}}",
        "{machine: coolidge, kernel: matmul, problem: {n: 16}, mapping: {style: stream}}",
        "{machine: raw, kernel: cfar, problem: {n: 4096, rows: 2}}",
        "{machine: raw, kernel: blur, problem: {width: 99, height: 3}, mapping: {r: 1}}",
        "{machine: raw, kernel: matmul, problem: {n: 12}}",
        "{machine: coolidge, kernel: matmul, problem: {n: 200}}",
        EVERY_UNIT("coolidge", "-cl-fast-relaxed-math"),
        EVERY_UNIT("{base: coolidge, l2.bytes: 4 KiB, cache.bytes: 0, pe.issue_slots: 1}", "''"),
        EVERY_UNIT("{base: coolidge, pe.issue_slots: 1, pe.hardware_loops: false}", "''"),
        EVERY_UNIT("{base: coolidge, pe.register_words: 8}", "''"),
        "{machine: {base: raw, cache.bytes: 0}, kernel: cfar, problem: {n: 256, rows: 1}}",
        transfers,
        MATMUL("coolidge", "float32"),
        MATMUL("coolidge", "float16"),
        MATMUL("coolidge", "int32"),
        MATMUL("coolidge", "int16"),
        MATMUL("coolidge", "int8"),
        MATMUL("coolidge", "uint8"),
        MATMUL("wormhole", "bfloat16"),
        MATMUL("wormhole", "bfp8"),
        MATMUL("wormhole", "bfp4"),
        "{machine: coolidge, kernel: dot, problem: {n: 256, type: int16}}",
        NULL,
    };
    g_autoptr(json_t) machine = describe_named("coolidge", NULL);
    expect_changes(json_object_get(machine, "parameters"), "machine", texts);
}
END_TEST

START_TEST(each_kernel_key_matters) {
    const ts_kernel *kernel = catalogue_kernels[_i];
    g_autoptr(json_t) description = describe_kernel(kernel, NULL);
    static const char *const problems[][2] = {
        {"blur", "problem: {width: 40}"},
        {"cfar", "problem: {n: 256, rows: 8}"},
        {"conv", "problem: {n: 256, taps: 8, channels: 8}"},
        {"fft", "problem: {n: 256, batch: 8}"},
        {"matmul", "problem: {n: 48}"},
        {"multiply", "problem: {n: 8, batch: 2, complex: true}"},
        {"qr", "problem: {n: 32, m: 80}"},
        {"traffic", "problem: {cycles: 400, pattern: hotspot}"},
        {"transfers", "inputs: {program: configs/validation/gather.csv}"},
        {"transpose", "problem: {n: 96}"},
    };
    const char *problem = "seed: 1";
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++)
        problem = g_str_equal(problems[i][0], kernel->name) ? problems[i][1] : problem;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(2, g_free, true);
    const char *machine =
        g_strv_contains((const char *[]){"traffic", "transfers", NULL}, kernel->name) ? "wormhole"
                                                                                      : "coolidge";
    static const char form[] = "{machine: %s, kernel: %s, %s, mapping: {style: %s}}";
    if (kernel->blocked)
        g_ptr_array_add(texts, g_strdup_printf(form, machine, kernel->name, problem, "blocked"));
    if (kernel->stream)
        g_ptr_array_add(texts, g_strdup_printf(form, machine, kernel->name, problem, "stream"));
    // The matrix unit has no float32, and some keys belong to one schedule.
    if (g_strv_contains((const char *[]){"conv", "matmul", NULL}, kernel->name))
        g_ptr_array_add(
            texts, g_strdup_printf("{machine: coolidge, kernel: %s, problem: {n: 48, type: int8}}",
                                   kernel->name));
    if (g_str_equal(kernel->name, "matmul"))
        g_ptr_array_add(texts, g_strdup_printf(form, machine, "matmul", problem,
                                               "blocked, schedule: multicast"));
    expect_changes(json_object_get(description, "problem"), "problem", (const char **)texts->pdata);
    expect_changes(json_object_get(description, "mapping"), "mapping", (const char **)texts->pdata);
}
END_TEST

Suite *test_suite(void) {
    int kernels = 0;
    while (catalogue_kernels[kernels])
        kernels++;
    return suite_add_loop(SUITE("keys", each_machine_key_matters), each_kernel_key_matters,
                          kernels);
}
