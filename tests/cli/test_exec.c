// `tilesim exec` and `tilesim compile`, on clinfo and on the shipped host program.
#include "tests/support/support.h"

// A driver that is built with the sanitizers needs their library first, in any program.
#ifdef __SANITIZE_ADDRESS__
#define PRELOAD "LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0"
#else
#define PRELOAD ""
#endif

// In the line, $run goes before a program that uses the driver.
static Outcome *with_host(const char *line) {
    return shell("examples=$PWD/configs/examples && cd %s && run=\"env " PRELOAD "\" &&"
                 " cc $examples/dot_host.c -o dot_host -lOpenCL && %s",
                 scratch_path(""), line);
}

static json_t *json_in(const char *name) {
    json_t *json = json_load_file(scratch_path(name), 0, NULL);
    ck_assert_ptr_nonnull(json);
    return json;
}

static char *listed(const char *listing, const char *name) {
    g_autofree char *pattern = g_strdup_printf(" %s +(.*?) *$", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    ck_assert_msg(g_regex_match(regex, listing, 0, &match), "clinfo does not list %s", name);
    return g_match_info_fetch(match, 1);
}

static const char *const listings[][2] = {
    {"tilesim exec --machine coolidge2 -- $run clinfo", "coolidge2"},
    {"OCL_ICD_VENDORS=$(dirname $TILESIM)/opencl $run clinfo", "coolidge"},
};

START_TEST(clinfo_agrees_with_describe) {
    static const char *const pairs[][2] = {
        {"Device Name", "device_name"},
        {"Device Profile", "device_profile"},
        {"Device OpenCL C Version", "opencl_c_version"},
        {"Max compute units", "max_compute_units"},
        {"Max number of sub-devices", "max_sub_devices"},
        {"Max clock frequency", "max_clock_frequency_mhz"},
        {"Max work group size", "max_work_group_size"},
        {"float", "preferred_vector_width_float"},
        {"Global memory size", "global_memory_bytes"},
        {"Max memory allocation", "max_memory_allocation_bytes"},
        {"Global Memory cache size", "global_memory_cache_bytes"},
        {"Local memory size", "local_memory_bytes"},
        {"Max constant buffer size", "max_constant_buffer_bytes"},
        {"Device Extensions", "extensions"},
    };
    g_autofree char *line = g_strdup_printf("tilesim describe %s --json >described.json && %s",
                                            listings[_i][1], listings[_i][0]);
    g_autoptr(Outcome) outcome = with_host(line);
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    ck_assert_str_eq(outcome->err, "");
    ck_assert_ptr_null(strstr(outcome->out, "error"));
    g_autoptr(json_t) described = json_in("described.json");
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const json_t *value = json_object_get(report_get(described, "opencl"), pairs[i][1]);
        g_autofree char *text = listed(outcome->out, pairs[i][0]);
        if (json_is_string(value))
            ck_assert_str_eq(text, json_string_value(value));
        else
            ck_assert_double_eq(g_ascii_strtod(text, NULL), json_number_value(value));
    }
}
END_TEST

START_TEST(the_report_adds_up_all_processes) {
    g_autoptr(Outcome) outcome =
        with_host("tilesim exec --set machine.clusters=2 --report once.json -- $run ./dot_host &&"
                  " tilesim exec --set machine.clusters=2 --report twice.json --"
                  " $run sh -c './dot_host; ./dot_host; exit 7'");
    ck_assert_int_eq(outcome->status, 7);
    ck_assert(g_str_has_prefix(outcome->out, "0 8 32 72 128 ..."));
    assert_contains(outcome->out, "Success");
    assert_contains(outcome->err, "Profile of dot4: 2 launches of 17 work-groups");
    assert_contains(outcome->err, "c[i] = dot(a[i], b[i]);");

    g_autoptr(json_t) once = json_in("once.json");
    g_autoptr(json_t) twice = json_in("twice.json");
    json_t *kernel = json_array_get(report_get(once, "profile"), 0);
    ck_assert_int_eq(integer_at(once, "machine.clusters"), 2);
    ck_assert_int_eq(integer_at(once, "host.write_bytes"), 2 * 269 * 16);
    ck_assert_int_eq(integer_at(once, "host.read_bytes"), 269 * 4);
    // Nothing overlaps, and the read starts in the cycle after the kernel's last.
    double parts = report_number(kernel, "seconds") + report_number(once, "host.write_seconds") +
                   report_number(once, "host.launch_seconds") +
                   report_number(once, "host.read_seconds");
    ck_assert_double_eq_tol(report_number(once, "seconds"), parts, 2e-9);
    ck_assert_int_eq(integer_at(twice, "cycles"), 2 * integer_at(once, "cycles"));
    ck_assert_uint_eq(json_array_size(report_get(twice, "profile")), 1);
    ck_assert_int_eq(integer_at(twice, "exit_status"), 7);
}
END_TEST

static int count_slices(const json_t *trace, const char *category, const char *name) {
    int count = 0;
    size_t i;
    json_t *event;
    json_array_foreach(json_object_get(trace, "traceEvents"), i, event)
        count += g_strcmp0(json_string_value(json_object_get(event, "cat")), category) == 0 &&
                 (!name || g_str_equal(json_string_value(json_object_get(event, "name")), name));
    return count;
}

START_TEST(one_trace_has_the_calls_the_transfers_and_the_pes) {
    g_autoptr(Outcome) outcome =
        with_host("tilesim exec --report plain.json -- $run ./dot_host &&"
                  " tilesim exec --report traced.json --trace trace.json -- $run ./dot_host &&"
                  " cmp plain.json traced.json");
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(json_t) trace = json_in("trace.json");
    ck_assert_int_eq(count_slices(trace, "call", "clBuildProgram"), 1);
    ck_assert_int_eq(count_slices(trace, "call", "clCreateBuffer"), 3);
    ck_assert_int_eq(count_slices(trace, "transfer", "write"), 2);
    ck_assert_int_eq(count_slices(trace, "transfer", "read"), 1);
    ck_assert_int_eq(count_slices(trace, "kernel", "dot4"), 1);
    ck_assert_int_eq(count_slices(trace, "task", NULL), 80);
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *out, *err;
} trials[] = {
    {"echo in | tilesim exec -- sh -c 'cat; echo \"$@\"' sh -j8 --help --", 0,
     "in\n-j8 --help --\n", ""},
    {"tilesim exec -- sh -c 'kill -TERM $$'", 143, "", "ended by a signal"},
    {"tilesim exec -- ./absent", 2, "", "cannot run ./absent"},
    {"tilesim exec", 2, "", "which program?"},
    {"tilesim exec --machine raw -- echo ran", 2, "", "OpenCL needs scratchpads"},
    {"tilesim exec --set problem.n=1 -- echo ran", 2, "", "only the machine has keys"},
    {"tilesim exec --report dot_host -- ./dot_host", 2, "", "dot_host"},
    {"tilesim exec --trace t.json -- true; ls t.json", 2, "", "ran nothing on the device"},
    {"tilesim exec --max-cycles 10 -- $run ./dot_host", 1, "", "has not ended after 10 cycles"},
    {"cp $examples/dot4.cl k.cl && tilesim compile k.cl -o k.bin && rm k.cl &&"
     " tilesim exec -- $run ./dot_host k.bin",
     0, "Success", "dot4"},
    {"tilesim exec -- $run ./dot_host $examples/dot4.cl", 1, "", "tilesim compile"},
    {"echo 'float half_of(float x) { return x / TWO; }' >h.c &&"
     " echo 'float half_of(float); kernel void dot4(global float4 *a, global float4 *b,"
     " global float *c, int n) { int i = get_global_id(0);"
     " if (i < n) c[i] = half_of(dot(a[i], b[i]) * K); }' >k.cl &&"
     " tilesim compile k.cl h.c --options -DK=2 --link-options '-DTWO=2 -O2' -o k.bin &&"
     " tilesim exec -- $run ./dot_host k.bin",
     0, "Success", "dot4"},
    {"echo 'int calls; float same(float x) { return calls++ < 0 ? 0 : x; }' >h.c &&"
     " echo 'float same(float); kernel void dot4(global float4 *a, global float4 *b,"
     " global float *c, int n) { int i = get_global_id(0);"
     " if (i < n) c[i] = same(dot(a[i], b[i])); }' >k.cl &&"
     " tilesim compile k.cl h.c -o k.bin && tilesim exec -- $run ./dot_host k.bin",
     0, "Success", "start anew at each launch"},
    {"echo 'void g(void); kernel void f() { g(); }' >k.cl; tilesim compile k.cl -o k.bin", 2, "",
     "k.cl:1"},
    {"cp $examples/dot4.cl k.cl && tilesim compile k.cl -o k.cl", 2, "", "k.cl"},
    {"tilesim compile $examples/dot4.cl --options -fast -o k.bin", 2, "", "--options: '-fast'"},
};

START_TEST(the_commands_do_what_a_shell_expects) {
    g_autoptr(Outcome) outcome = with_host(trials[_i].line);
    ck_assert_msg(outcome->status == trials[_i].status, "%d: %s", outcome->status, outcome->err);
    assert_contains(outcome->err, trials[_i].err);
    assert_contains(outcome->out, trials[_i].out);
    ck_assert(*trials[_i].out || !*outcome->out);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("exec", the_report_adds_up_all_processes,
                         one_trace_has_the_calls_the_transfers_and_the_pes);
    suite_add_loop(suite, clinfo_agrees_with_describe, G_N_ELEMENTS(listings));
    return suite_add_loop(suite, the_commands_do_what_a_shell_expects, G_N_ELEMENTS(trials));
}
