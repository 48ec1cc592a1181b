#include "tests/support/support.h"

#define SMALL "tilesim run configs/matmul.yaml --set problem.n=16"

static const struct {
    const char *line;
    int status;
    const char *part; // of standard output if the status is 0, else of standard error
} lines[] = {
    {SMALL, 0, "matmul on coolidge: verified"},
    {"tilesim --version", 0, "tilesim 1."},
    {"tilesim --help", 0, "describe"},
    {"tilesim run --help", 0, "--max-cycles"},
    {"cd / && tilesim list", 0, "coolidge"},
    {"tilesim describe coolidge", 0, "sourced: kalray/shim-model"},
    {"tilesim describe matmul --json", 0, "\"shape\": \"a_batch..., m, k\""},
    {"tilesim describe matmull", 2, "did you mean 'matmul'?"},
    {"tilesim rnu", 2, "unknown command 'rnu'"},
    {"tilesim run", 2, "too few operands"},
    {"tilesim run nowhere.yaml", 2, "nowhere.yaml"},
    {SMALL " --engine slow", 2, "--engine must be one of fast, strict"},
    {SMALL " --set mapping.r", 2, "--set mapping.r: expected KEY=VALUE"},
    {SMALL " --max-cycles 10", 3, "has not ended after 10 cycles"},
    {SMALL " --set outputs.c=/nowhere/c.npy", 4, "/nowhere/c.npy"},
    {SMALL " >/dev/full", 4, "cannot write to standard output"},
};

START_TEST(exits_as_documented) {
    g_autoptr(Outcome) outcome = shell("%s", lines[_i].line);
    assert_contains(lines[_i].status ? outcome->err : outcome->out, lines[_i].part);
    ck_assert_int_eq(outcome->status, lines[_i].status);
}
END_TEST

START_TEST(reruns_give_the_same_bytes) {
    g_autoptr(Outcome) outcome = shell("for engine in fast fast fast fast strict; do " SMALL
                                       " --json --engine $engine | cksum; done | uniq | wc -l");
    ck_assert_str_eq(outcome->out, "1\n");
    ck_assert_str_eq(outcome->err, "");
}
END_TEST

START_TEST(a_wrong_result_exits_with_1) {
    const char *zeros = scratch_tensor("zeros.npy", (Shape){2, .sizes = {16, 16}}, (float[256]){0});
    g_autoptr(Outcome) outcome = shell(SMALL " --set outputs.c.expect=%s", zeros);
    ck_assert_int_eq(outcome->status, 1);
    assert_contains(outcome->out, "WRONG RESULT");
}
END_TEST

START_TEST(no_file_is_lost_or_half_written) {
    const char *a = scratch_tensor("a.npy", (Shape){2, .sizes = {1, 1}}, (float[]){3});
    g_autoptr(Outcome) replacing = shell(SMALL " --set inputs.a=%s --set outputs.c=%s", a, a);
    ck_assert_int_eq(replacing->status, 2);
    g_autoptr(Outcome) failing = shell(SMALL " --max-cycles 10 --set outputs.c=%s", a);
    ck_assert_int_eq(failing->status, 3);
    g_autoptr(Tensor) kept = read_tensor(a);
    ck_assert_float_eq(kept->words[0], 3);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("run", reruns_give_the_same_bytes, a_wrong_result_exits_with_1,
                                no_file_is_lost_or_half_written),
                          exits_as_documented, G_N_ELEMENTS(lines));
}
