// The L2: how large it is, what it moves, and what its misses cost.
#include "tests/opencl/launches.h"

typedef struct {
    const char *machine, *problem, *mapping, *room;
    int items, stride;
} Gather;

static const char *or_else(const char *text, const char *otherwise) {
    return text ? text : otherwise;
}

// x and y fill whole lines, so they share none.
static json_t *gather(Gather def) {
    return sound_report_of(
        NULL,
        "{machine: {base: coolidge, %s}, kernel: tests/opencl/l2.cl, problem: {global: %d, args: "
        "{stride: %d, x: {shape: [4096], fill: index}, room: {local: %s}}, %s}, mapping: {%s}, "
        "outputs: {y: {shape: [1024]}}}",
        or_else(def.machine, ""), def.items, def.stride, or_else(def.room, "32"),
        or_else(def.problem, ""), or_else(def.mapping, ""));
}

START_TEST(it_gives_way_to_the_kernel) {
    static const char linearized[] = "local: 1, mode: linearized";
    static const struct {
        Gather def;
        int64_t kibibytes;
    } cases[] = {
        {{.room = "3 MiB", .items = 16}, 1024},
        {{.room = "3073 KiB", .items = 16}, 512},
        {{.room = "4 MiB", .items = 16}, 0},
        {{.mapping = "cache_bytes: 0", .items = 16}, 0},
        {{.mapping = "cache_bytes: 2 MiB", .items = 16}, 2048},
        {{.mapping = linearized, .room = "256 KiB", .items = 60}, 1024},
        {{.mapping = linearized, .room = "256 KiB", .items = 80}, 0},
        {{.machine = "scratchpad.bytes: 8 MiB", .room = "6400 KiB", .items = 16}, 1024},
        {{.machine = "scratchpad.bytes: 256 KiB", .items = 16}, 128},
        {{.machine = "l2.bytes: 0", .items = 16}, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) report = gather(cases[i].def);
        ck_assert_int_eq(integer_at(report, "experiment.mapping.cache_bytes"),
                         cases[i].kibibytes * 1024);
    }
    g_autoptr(Outcome) outcome = shell("tilesim describe coolidge | grep 'Local memory size  '");
    assert_contains(outcome->out, "3 MiB");
}
END_TEST

START_TEST(it_moves_lines_in_and_only_dirty_bytes_out) {
    // One line of x and one of y come in, and each of the 16 PEs waits for the first.
    g_autoptr(json_t) one = gather((Gather){.items = 16, .stride = 1});
    ck_assert_int_eq(integer_at(one, "bytes.ddr_read"), 256 + 256);
    ck_assert_int_eq(integer_at(one, "bytes.ddr_written"), 64);
    for (size_t pe = 0; pe < 16; pe++)
        ck_assert_int_ge(integer_at(json_array_get(report_get(one, "pes"), pe), "cycles.ddr"), 200);

    // Four clusters share those lines.
    g_autoptr(json_t) four = gather((Gather){.items = 64, .stride = 1});
    ck_assert_int_eq(integer_at(four, "bytes.ddr_read"), 2048);
    ck_assert_int_eq(integer_at(four, "bytes.ddr_written"), 256);

    // Unflushed lines go back when they are invalidated, or else once, at the end.
    const char *const maintenance[] = {"launches: 3", "launches: 3, flush_after: false",
                                       "launches: 3, flush_after: false, invalidate_before: false"};
    for (int i = 0; i < 3; i++) {
        g_autoptr(json_t) report =
            gather((Gather){.problem = maintenance[i], .items = 16, .stride = 1});
        ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), i < 2 ? 3 * 64 : 64);
    }

    // With one set of 16 lines, y's 16 and x's 16 drive each other out, and nothing is lost.
    g_autoptr(json_t) small =
        gather((Gather){.mapping = "cache_bytes: 4 KiB, clusters: 1", .items = 1024, .stride = 1});
    ck_assert_int_eq(integer_at(small, "bytes.ddr_read"), 8192);
    ck_assert_int_eq(integer_at(small, "bytes.ddr_written"), 4096);
}
END_TEST

// The PEs end 1000 cycles apart, and share a line of y. It goes back once, after the last.
START_TEST(the_last_pe_flushes) {
    g_autoptr(json_t) report =
        gather((Gather){.machine = "ddr.device: flat, l2.miss_cycles: 1000",
                        .items = 16,
                        .stride = 64,
                        .mapping = "local: 1, mode: linearized, clusters: 1"});
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 64);
}
END_TEST

// Each of the 16 PEs misses a line of x, and then one misses y's.
START_TEST(misses_are_handled_one_at_a_time) {
    g_autoptr(json_t) fast = gather(
        (Gather){.machine = "ddr.device: flat, l2.miss_cycles: 1000", .items = 16, .stride = 64});
    g_autoptr(json_t) slow = gather(
        (Gather){.machine = "ddr.device: flat, l2.miss_cycles: 2000", .items = 16, .stride = 64});
    ck_assert_int_eq(integer_at(slow, "cycles") - integer_at(fast, "cycles"), 17000);
}
END_TEST

Suite *test_suite(void) {
    return SUITE("l2", it_gives_way_to_the_kernel, it_moves_lines_in_and_only_dirty_bytes_out,
                 misses_are_handled_one_at_a_time, the_last_pe_flushes);
}
