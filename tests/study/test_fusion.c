// Fused groups: their values, their traffic, their redundant work, and what is refused.
#include "models/include/tilesim_strips.h"
#include "tests/support/support.h"

// Returns the fused report. `keys` are the experiment's, but for `fuse` and `handover`.
static json_t *same_bits_fused(const ts_kernel *kernel, const char *keys, const char *groups) {
    g_autofree char *apart = g_strdup_printf("{handover: ddr, %s}", keys);
    g_autofree char *fused = g_strdup_printf("{fuse: %s, %s}", groups, keys);
    g_autoptr(Run) expected = finished_run(kernel, apart);
    g_autoptr(Run) actual = finished_run(kernel, fused);
    for (guint i = 0; i < actual->stages->len; i++) {
        const ts_plan *plan = run_stage_at(actual, i)->plan;
        for (guint j = 0; j < plan->arguments->len; j++) {
            const ts_buffer *own = argument_at(plan, j)->buffer;
            const ts_buffer *other = argument_at(run_stage_at(expected, i)->plan, j)->buffer;
            ck_assert_msg(!own || memcmp(own->data, other->data, (size_t)own->bytes) == 0,
                          "%s of stage %u differs: %.1500s", own->name, i, fused);
        }
    }
    json_t *report = sound_report_of(kernel, "%s", fused);
    ck_assert_uint_gt(json_array_size(report_get(report, "fused")), 0);
    assert_path_has_no_gap(report);
    return report;
}

static json_t *first_group(const json_t *report) {
    return json_array_get(report_get(report, "fused"), 0);
}

// ---- Random chains ----

typedef struct {
    int64_t rows, columns;
    bool is_complex;
} Sizes;

static int64_t pick(GRand *random, int64_t first, int64_t last) {
    return g_rand_int_range(random, (gint32)first, (gint32)last + 1);
}

// Appends a kernel and the start of its problem, and returns its input's name.
static const char *add_random_kernel(GRand *random, GString *text, Sizes *sizes) {
    int64_t taps = pick(random, 1, 9), step = pick(random, 1, 3), first = sizes->columns / 4;
    switch (pick(random, 0, 8)) {
    case 0:
        g_string_append_printf(text, "kernel: conv, problem: {taps: %d", (int)taps);
        sizes->columns += taps - 1;
        return "x";
    case 1:
        g_string_append_printf(text, "kernel: slice, problem: {first: %d, step: %d", (int)first,
                               (int)step);
        sizes->columns = divide_up(sizes->columns - first, step);
        return "x";
    case 2:
        g_string_append(text, "kernel: transpose, problem: {batch: 1");
        *sizes = (Sizes){sizes->columns, sizes->rows, sizes->is_complex};
        return "x";
    case 3:
        g_string_append_printf(text, "kernel: multiply, problem: {b_batch: %d",
                               step == 1 ? 1 : (int)sizes->rows);
        return "a";
    case 4:
        if (sizes->columns < 12)
            break;
        g_string_append_printf(text, "kernel: cfar, problem: {window: %d, guard: 1, mu: 2",
                               (int)step + 1);
        sizes->is_complex = false;
        return "x";
    case 5:
        if (sizes->is_complex || MIN(sizes->rows, sizes->columns) < 3)
            break;
        g_string_append_printf(text, "kernel: blur, problem: {width: %d", (int)sizes->columns - 2);
        *sizes = (Sizes){sizes->rows - 2, sizes->columns - 2, false};
        return "image";
    case 6:
        if (sizes->is_complex)
            break;
        g_string_append_printf(text, "kernel: matmul, problem: {n: %d",
                               (int)(sizes->columns = 2 * taps));
        return "a";
    default:
        if (sizes->columns & (sizes->columns - 1))
            break;
        g_string_append(text, "kernel: fft, problem: {inverse: true");
        sizes->is_complex = true;
        return "x";
    }
    sizes->columns = INT64_C(1) << g_bit_storage((gulong)(sizes->columns + step - 1));
    g_string_append_printf(text, "kernel: pad, problem: {before: %d, length: %d", (int)step,
                           (int)sizes->columns);
    return "x";
}

START_TEST(any_chain_gives_the_same_bits) {
    static const char *const types[] = {"float32", "float32", "int16", "float16"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    const char *type = types[_i % 4];
    bool has_own_clusters = _i % 3 == 0;
    Sizes sizes = {pick(random, 1, 20), INT64_C(1) << pick(random, 0, 5), g_rand_boolean(random)};
    g_autoptr(GString) groups = g_string_new("[s0");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text,
        "machine: {base: coolidge, clusters: 4, pes_per_cluster: %d}, frames: %d, strip: %s,"
        " stages: [{name: s0, kernel: convert, problem: {batch: %d, n: %d, complex: %s, scale: "
        "0.5, type: %s}}",
        (int)pick(random, 1, 5), 1 + (_i % 5 == 0),
        _i % 2 ? "auto" : text_of("%d", (int)pick(random, 5, 90)).chars, (int)sizes.rows,
        (int)sizes.columns, sizes.is_complex ? "true" : "false", type);
    for (int stage = 1, count = (int)pick(random, 2, 5); stage < count; stage++) {
        g_string_append_printf(text, ", {name: s%d, ", stage);
        const char *input = add_random_kernel(random, text, &sizes);
        g_string_append_printf(
            text,
            ", type: %s, output_type: %s}, inputs: {%s: {from: s%d}}, mapping: {clusters: %d}}",
            type, type, input, stage - 1, has_own_clusters ? (int)pick(random, 1, 2) : 4);
        g_string_append_printf(groups, ", s%d", stage);
    }
    g_autoptr(json_t) report =
        same_bits_fused(NULL, g_string_append(text, "]")->str, g_string_append(groups, "]")->str);
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

// ---- Traffic and work ----

#define READS(name, kernel, source)                                                                \
    "{name: " name ", kernel: " kernel ", inputs: {x: {from: " source "}}}"
#define SCALE(name, keys) "{name: " name ", kernel: convert, problem: {scale: 2, " keys "}}"

START_TEST(what_also_leaves_a_group_may_do_so_through_ddr) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: {base: coolidge, clusters: 1, scratchpad.bytes: 64 KiB, l2.bytes: 0}, "
        "fuse: [[a, b]], stages: [%s, %s, %s]}",
        SCALE("a", "n: 1000, batch: 20"), READS("b", "magnitude", "a"), READS("c", "slice", "a"));
    ck_assert_int_eq(stage_figure(report, "c", "bytes.ddr_read"), 80000);
    ck_assert_int_eq(stage_figure(report, "b", "bytes.ddr_read"), 0);
    assert_reruns(report);
}
END_TEST

START_TEST(element_wise_stages_read_once_and_write_once) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: {base: coolidge, scratchpad: {bytes: 64 KiB}, l2: {bytes: 0}}, stages: [" SCALE(
            "a", "n: 1000, batch: 100") ", " READS("b", "magnitude",
                                                   "a") ", " READS("c", "convert",
                                                                   "b") ", " READS("d", "magnitude",
                                                                                   "c") "]}");
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 400000);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 400000);
    ck_assert_int_eq(stage_figure(report, "a", "bytes.ddr_read"), 400000);
    ck_assert_int_eq(stage_figure(report, "d", "bytes.ddr_written"), 400000);
    ck_assert_str_eq(
        json_string_value(report_get(entry_named(report, "handovers", "b.y"), "memory")),
        "scratchpad");
    ck_assert_uint_eq(json_array_size(report_get(first_group(report), "stages")), 4);
    int64_t shares = 0;
    for (const char *name = "abcd"; *name; name++)
        shares += stage_figure(report, (char[]){*name, 0}, "cycles");
    ck_assert_int_eq(shares, integer_at(first_group(report), "cycles"));
    ck_assert_int_lt(stage_figure(report, "d", "start_cycle"),
                     stage_figure(report, "a", "end_cycle"));
}
END_TEST

// Each of 4 strips of 4 x 8 needs 6 rows of 10, so 6 of the 18 rows are scaled twice.
START_TEST(a_halo_is_executed_but_not_useful) {
    g_autoptr(json_t) report = same_bits_fused(
        NULL,
        "machine: coolidge, strip: 32, stages: [" SCALE(
            "scale", "n: 10, batch: 18") ", {kernel: blur, inputs: {image: {from: scale}}}]",
        "[[scale, blur]]");
    ck_assert_int_eq(stage_figure(report, "scale", "ops.useful"), 180);
    ck_assert_int_eq(stage_figure(report, "scale", "ops.executed"), 240);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 4 * 240);
    ck_assert_int_eq(integer_at(first_group(report), "repeated_operations"), 60);
    ck_assert_int_eq(integer_at(first_group(report), "strip"), 32);
    ck_assert_int_eq(integer_at(first_group(report), "strip_rows"), 4);
    ck_assert_int_eq(integer_at(first_group(report), "strips"), 4);
}
END_TEST

// 8 channels of 32 x 256 complex points are 512 KiB, and all the scratchpads have 320.
START_TEST(a_cube_goes_through_a_channel_at_a_time) {
    const char *keys =
        "machine: {base: coolidge, scratchpad: {bytes: 64 KiB}, pes_per_cluster: 2, l2: {bytes: "
        "0}}, stages: ["
        "{name: range, kernel: fft, inputs: {x: {signal: echoes, channels: 8, pulses: 32, gates: "
        "256}}}, " READS("turn", "transpose", "range") ", " READS("doppler", "fft", "turn") "]";
    g_autoptr(json_t) fused = same_bits_fused(NULL, keys, "[range, turn, doppler]");
    g_autoptr(json_t) apart = timed_report_of("{fuse: none, %s}", keys);
    ck_assert_int_eq(integer_at(first_group(fused), "rounds"), 8);
    ck_assert_int_eq(integer_at(fused, "bytes.ddr_written"), 524288);
    ck_assert_int_eq(integer_at(apart, "bytes.ddr_written"), 3 * 524288);
    ck_assert_int_lt(integer_at(fused, "cycles"), integer_at(apart, "cycles"));
}
END_TEST

START_TEST(stages_on_other_clusters_stream_rows) {
    const char *keys =
        "machine: coolidge, stages: [{name: there, kernel: fft, problem: {n: 256, batch: 64}, "
        "mapping: {clusters: 1}},"
        " {name: back, kernel: fft, inputs: {x: {from: there}}, mapping: {clusters: 1}}]";
    g_autoptr(json_t) fused = same_bits_fused(NULL, keys, "auto");
    g_autoptr(json_t) apart = timed_report_of("{fuse: none, %s}", keys);
    ck_assert_int_eq(stage_figure(fused, "there", "bytes.between_clusters"), 64 * 256 * 8);
    ck_assert_int_lt(stage_figure(fused, "back", "start_cycle"),
                     stage_figure(fused, "there", "end_cycle") / 2);
    ck_assert_double_lt(report_number(fused, "cycles"), 0.75 * report_number(apart, "cycles"));
}
END_TEST

// `a` goes to `side` outside the group, and to `c` past `b`, which may be on other clusters.
START_TEST(branches_leave_and_rejoin_a_group) {
    g_autofree char *keys = g_strdup_printf(
        "machine: coolidge, strip: 40, stages: [" SCALE("a", "n: 30, batch: 9") ", " READS(
            "side", "magnitude",
            "a") ","
                 " {name: b, kernel: cfar, problem: {window: 3, guard: 1, mu: 1}, inputs: {x: "
                 "{from: a}}, mapping: {clusters: %d}},"
                 " {name: c, kernel: multiply, inputs: {a: {from: a}, b: {from: b}}}]",
        _i ? 2 : 5);
    g_autoptr(json_t) report = same_bits_fused(NULL, keys, "[[a, b, c]]");
    ck_assert(json_is_false(report_get(entry_named(report, "handovers", "a.y"), "fused")));
    ck_assert(json_is_true(report_get(entry_named(report, "handovers", "b.detections"), "fused")));
    ck_assert_int_gt(stage_figure(report, "side", "start_cycle"),
                     stage_figure(report, "c", "end_cycle"));
    assert_reruns(report);
}
END_TEST

START_TEST(a_conversion_is_made_strip_by_strip) {
    const char *keys = "machine: coolidge, stages: [" SCALE(
        "a", "n: 16, batch: 5, type: int16") ", " READS("b", "fft", "a") "]";
    g_autoptr(json_t) report = same_bits_fused(NULL, keys, "[a, b]");
    json_t *conversion =
        json_array_get(report_get(entry_named(report, "handovers", "a.y"), "conversions"), 0);
    ck_assert_int_gt(integer_at(conversion, "cycles"), 0);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 5 * 16 * 8);
    assert_refused(NULL, STATUS_BAD_INPUT, "[1, 0]",
                   "{machine: coolidge, fuse: [a, b], strip: 1, stages: [{name: a, kernel: "
                   "convert, inputs: {x: %s}},"
                   " {name: b, kernel: convert, problem: {type: int8}, inputs: {x: {from: a}}}]}",
                   scratch_file("x.csv", "1,2\n300,400\n"));
}
END_TEST

// ---- Users' kernels ----

typedef enum { PLAIN, IN_PLACE, IN_OWN_ORDER, WRONG, READS_DIRECTLY, WITH_ANOTHER_TASK } Variant;
static Variant variant;

// y[i, j] = x[i, j] - x[i, j - 1], with a zero before each row.
static ts_region with_left_neighbour(const ts_strip *strip) {
    ts_region region = strip->region;
    return (ts_region){region.rows, {region.columns.first - 1, region.columns.count + 1}};
}

static void subtract_neighbours(ts_task *task, ts_strip *strip) {
    ts_span rows = {0, strip->region.rows.count};
    int64_t columns = strip->region.columns.count;
    ts_patch left = ts_crop(strip->inputs[0], rows, (ts_span){0, columns});
    ts_patch own = ts_crop(strip->inputs[0], rows, (ts_span){1, columns});
    if (variant == IN_PLACE)
        strip->output = left;
    if (variant == READS_DIRECTLY)
        ts_load(task, (ts_buffer *)strip->context, 0);
    TS_APPLY(task, rows.count * columns, variant == WRONG ? TS_ADD : TS_SUB,
             ts_in(ts_patch_view(strip->output)), ts_in(ts_patch_view(own)),
             ts_in(ts_patch_view(left)));
}

static ts_region downwards_first(const void *context, int64_t number) {
    (void)context;
    return (ts_region){{number % 2, 1}, ts_piece(5, 2, number / 2)};
}

static void do_nothing(ts_task *task, const void *arguments) {
    (void)task, (void)arguments;
}

static void plan_differences(ts_plan *plan) {
    ts_strip_loop loop = {
        .context = ts_tensor_buffer(plan, "x"),
        .inputs = {{"in", ts_tensor_patch(plan, "x"), .needs = with_left_neighbour}},
        .output = {"out", ts_tensor_patch(plan, "y"),
                   variant == IN_PLACE ? TS_INPUT_ROOM : TS_OWN_ROOM},
        .height = 1,
        .width = 2,
        .region = variant == IN_OWN_ORDER ? downwards_first : NULL,
        .strips = {0, 6},
        .compute = subtract_neighbours,
    };
    ts_plan_strips(plan, &loop);
    if (variant == WITH_ANOTHER_TASK)
        ts_task_new(plan, (ts_task_def){.run = do_nothing}, "other");
}

static const ts_kernel differences = {
    "differences", .inputs = (const ts_tensor[]){{"x", .shape = "2, 5"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "2, 5"}, {0}}, .blocked = plan_differences};

static char *around_differences(void) {
    return g_strdup_printf("machine: coolidge, strip: 3, stages: [{name: a, kernel: convert, "
                           "problem: {scale: 2}, inputs: {x: %s}},"
                           " {name: b, kernel: differences, inputs: {x: {from: a}}, outputs: {y: "
                           "{expect: %s, tolerance: 0}}}, " READS("c", "magnitude", "b") "]",
                           scratch_file("x.csv", "1,2,4,8,16\n5,4,3,2,1\n"),
                           scratch_file("y.csv", "2,2,4,8,16\n10,-2,-2,-2,-2\n"));
}

START_TEST(a_strip_loop_of_ones_own_fuses) {
    variant = (Variant)_i;
    g_autofree char *keys = around_differences();
    g_autoptr(json_t) report = same_bits_fused(&differences, keys, "[a, b, c]");
    ck_assert(json_is_true(report_get(entry_named(report, "stages", "b"), "verified")));
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 40);
}
END_TEST

START_TEST(a_wrong_stage_within_a_group_is_named) {
    variant = WRONG;
    g_autofree char *keys = around_differences();
    g_autoptr(Node) experiment = experiment_of("{fuse: [a, b, c], %s}", keys);
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &differences}, NULL);
    ck_assert_str_eq(json_string_value(report_get(report, "mismatch.stage")), "b");
    ck_assert(json_is_true(report_get(entry_named(report, "stages", "c"), "verified")));
}
END_TEST

START_TEST(work_outside_the_strips_is_never_dropped) {
    g_autofree char *keys = around_differences();
    variant = READS_DIRECTLY;
    assert_refused(&differences, STATUS_PROGRAM_FAULT, "a fused stage has only its strip's patches",
                   "{fuse: [a, b], %s}", keys);
    variant = WITH_ANOTHER_TASK;
    assert_refused(&differences, STATUS_BAD_INPUT, "has tasks beside its strip loop",
                   "{fuse: [a, b], %s}", keys);
}
END_TEST

START_TEST(a_c_file_fuses_and_is_guarded) {
    const char *chain = "{machine: coolidge, fuse: [a, b], stages: [" SCALE(
        "a", "n: 2000, batch: 3") ", {name: b, kernel: %s, inputs: {x: {from: a}}}]}";
    g_autofree char *source = NULL;
    ck_assert(g_file_get_contents("configs/examples/subtract.c", &source, NULL, NULL));
    g_autoptr(GString) text = g_string_new(chain);
    g_string_replace(text, "%s", "subtract.c", 1);
    const char *path = scratch_file("chain.yaml", text->str);
    scratch_file("subtract.c", source);
    g_autoptr(Outcome) sound = shell("tilesim run %s", path);
    assert_contains(sound->out, "2 stages on coolidge: verified");
    assert_contains(sound->out, "Fused: a + b");

    g_string_replace(g_string_assign(text, source), "    TS_APPLY(",
                     "    __builtin_trap();\n    TS_APPLY(", 1);
    scratch_file("subtract.c", text->str);
    g_autoptr(Outcome) crashed = shell("tilesim run %s", path);
    ck_assert_int_eq(crashed->status, STATUS_PROGRAM_FAULT);
    assert_contains(crashed->err, "subtract.c: the kernel's code crashed");
}
END_TEST

// ---- Choices ----

START_TEST(auto_is_no_slower_on_the_examples) {
    static const char *const examples[] = {"radar", "radar-int16", "overlap", "data-placement",
                                           "sensor"};
    double cycles[2];
    for (int fuses = 0; fuses < 2; fuses++) {
        g_autoptr(Outcome) outcome =
            shell("tilesim run configs/%s.yaml --timing-only --json --set fuse=%s", examples[_i],
                  fuses ? "auto" : "none");
        g_autoptr(json_t) report = json_loads(outcome->out, 0, NULL);
        cycles[fuses] = report_number(report, "cycles");
    }
    ck_assert_double_le(cycles[1], cycles[0]);
}
END_TEST

#define LARGE_PAIR(first, second)                                                                  \
    "stages: [{name: a, kernel: convert, problem: {n: 4096, batch: 40}, " first                    \
    "}, {name: b, kernel: convert, inputs: {x: {from: a}}, " second "}]"

static const struct {
    const char *keys;
    size_t groups;
} choices[] = {
    {LARGE_PAIR("", ""), 1},
    {"fuse: none, " LARGE_PAIR("", ""), 0},
    {"fuse: [], " LARGE_PAIR("", ""), 0},
    {"handover: ddr, " LARGE_PAIR("", ""), 0},
    {LARGE_PAIR("handover: ddr", ""), 0},
    {LARGE_PAIR("", "handover: ddr"), 1},
    {LARGE_PAIR("", "mapping: {chunk: 512}"), 0},
    {"fuse: [A, b], " LARGE_PAIR("", "mapping: {chunk: 512}"), 1},
    {"data: {a: [0, 1, 2]}, " LARGE_PAIR("", ""), 0},
};

START_TEST(what_the_user_says_holds) {
    g_autoptr(json_t) report = timed_report_of(
        "{machine: {base: coolidge, scratchpad: {bytes: 256 KiB}, l2: {bytes: 0}}, %s}",
        choices[_i].keys);
    ck_assert_uint_eq(json_array_size(report_get(report, "fused")), choices[_i].groups);
}
END_TEST

// In scratchpad, the tensor would leave too little room for a whole transform.
START_TEST(a_hand_over_goes_by_time_and_not_by_fit) {
    const char *keys =
        "machine: {base: coolidge, scratchpad: {bytes: 256 KiB}, l2: {bytes: 0}}, fuse: none, "
        "stages: ["
        "{name: a, kernel: fft, problem: {n: 4096, batch: 34}}, " READS("b", "fft", "a") "]";
    g_autoptr(json_t) chosen = timed_report_of("{%s}", keys);
    g_autoptr(json_t) far = timed_report_of("{handover: ddr, %s}", keys);
    g_autoptr(json_t) near = timed_report_of("{handover: scratchpad, %s}", keys);
    ck_assert_double_gt(report_number(near, "cycles"), 1.2 * report_number(far, "cycles"));
    ck_assert_int_eq(integer_at(chosen, "cycles"), integer_at(far, "cycles"));
}
END_TEST

START_TEST(explain_and_tune_find_groups_and_strips) {
    const char *path = scratch_file(
        "pair.yaml",
        "{machine: {base: coolidge, scratchpad: {bytes: 64 KiB}, l2: {bytes: 0}}, stages: [" SCALE(
            "a", "n: 1024, batch: 128") ", " READS("b", "magnitude", "a") "]}");
    g_autoptr(Outcome) unfused = shell("tilesim explain %s --set fuse=none", path);
    assert_contains(unfused->out, "--set fuse=auto");
    g_autoptr(Outcome) tiny = shell("tilesim explain %s --set 'fuse=[a, b]' --set strip=64", path);
    assert_contains(tiny->out, "--set strip=auto");
    g_autoptr(Outcome) tuned =
        shell("tilesim tune %s --set fuse=none --json -o %s", path, scratch_path("best.yaml"));
    assert_contains(tuned->out, "stages.b.strip=");
    g_autoptr(Outcome) best = shell("tilesim run %s", scratch_path("best.yaml"));
    assert_contains(best->out, "Fused: a + b");
}
END_TEST

#define THREE                                                                                      \
    "stages: [" SCALE("a", "n: 64") ", " READS("b", "convert", "a") ", " READS("c", "convert",     \
                                                                               "b") "]"

static const struct {
    const char *keys, *message;
} refusals[] = {
    {"fuse: all, " THREE, "or a list of groups"},
    {"fuse: [[a, bb]], " THREE, "no stage is named 'bb'"},
    {"fuse: [[a, b], c], " THREE, "a list of stages' names"},
    {"fuse: [[a, b], [b, c]], " THREE, "names stage 'b' twice"},
    {"fuse: [a, c], " THREE, "stage 'b' is not in the group, but runs between"},
    {"fuse: [a, b], handover: ddr, " THREE, "stage 'a' has handover: ddr"},
    {"fuse: [a, b], data: {a: 1}, " THREE, "`data` gives a.y a place"},
    {"strip: 0, " THREE, "strip must be"},
    {"fuse: [a, b], stages: [" SCALE("a", "n: 64") ", " SCALE("b", "n: 64") "]",
     "no later stage of the group reads stage 'a'"},
    {"fuse: [a, b], stages: [" SCALE("a",
                                     "n: 8, batch: 8") ", {name: b, kernel: qr, problem: {form_q: "
                                                       "true}, inputs: {a: {from: a}}}]",
     "stage 'b' has no strips to fuse"},
    {"fuse: [a, b], stages: [" SCALE(
         "a",
         "n: 64") ", {name: b, kernel: fft, inputs: {x: {from: a}}, mapping: {style: stream}}]",
     "it has the stream style"},
    {"fuse: [a, b], stages: [" SCALE("a", "n: 1048576, complex: true") ", " READS("b", "fft",
                                                                                  "a") "]",
     "stage 'b' has no strips to fuse: it needs its last axis whole, of 1048576 points"},
    {"fuse: [a, b], strip: 1048576, stages: [" SCALE("a", "n: 4096, batch: 512") ", " READS(
         "b", "convert", "a") "]",
     "stage 'a' must hold 256 of its 512 rows at once, with all 4096 elements of its last axis"},
    {"fuse: [a, b], strip: 1, stages: [" SCALE("a", "n: 4096, batch: 512") ", " READS(
         "b", "convert", "a") "]",
     "would have more than 524288 strips"},
};

START_TEST(what_cannot_be_fused_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, refusals[_i].message, "{machine: coolidge, %s}",
                   refusals[_i].keys);
}
END_TEST

START_TEST(an_opencl_stage_is_a_boundary) {
    const char *kernel =
        scratch_file("twice.cl", "kernel void twice(global const float *x, global float *y) {\n"
                                 "    y[get_global_id(0)] = 2 * x[get_global_id(0)];\n}\n");
    g_autofree char *keys = g_strdup_printf(
        "machine: coolidge, stages: [" SCALE("a", "n: 65536") ", " READS(
            "b", "convert", "a") ","
                                 " {name: c, kernel: %s, problem: {global: 65536, args: {y: "
                                 "{shape: 65536}}}, inputs: {x: {from: b}}}]",
        kernel);
    g_autoptr(json_t) report = report_of("{%s}", keys);
    ck_assert_uint_eq(json_array_size(report_get(first_group(report), "stages")), 2);
    ck_assert_str_eq(
        json_string_value(report_get(entry_named(report, "handovers", "b.y"), "memory")), "ddr");
    assert_refused(NULL, STATUS_BAD_INPUT, "stage 'c' has no strips to fuse: OpenCL",
                   "{fuse: [b, c], %s}", keys);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("fusion", what_also_leaves_a_group_may_do_so_through_ddr,
              element_wise_stages_read_once_and_write_once, a_halo_is_executed_but_not_useful,
              a_cube_goes_through_a_channel_at_a_time, stages_on_other_clusters_stream_rows,
              a_conversion_is_made_strip_by_strip, a_wrong_stage_within_a_group_is_named,
              work_outside_the_strips_is_never_dropped, a_c_file_fuses_and_is_guarded,
              a_hand_over_goes_by_time_and_not_by_fit, an_opencl_stage_is_a_boundary);
    suite_add_large(suite, explain_and_tune_find_groups_and_strips, 1);
    suite_add_seeds(suite, any_chain_gives_the_same_bits, 60);
    suite_add_loop(suite, branches_leave_and_rejoin_a_group, 2);
    suite_add_loop(suite, a_strip_loop_of_ones_own_fuses, WRONG);
    suite_add_large(suite, auto_is_no_slower_on_the_examples, 5);
    suite_add_loop(suite, what_the_user_says_holds, G_N_ELEMENTS(choices));
    return suite_add_loop(suite, what_cannot_be_fused_is_refused, G_N_ELEMENTS(refusals));
}
