#include "sim/config/yaml.h"
#include "tests/support/support.h"

static const char *const same_experiment[] = {
    "\xef\xbb\xbf---\r\nmachine: coolidge\r\nkernel: dot\r\nproblem:\r\n  n: 1000\r\n...\r\n",
    "{\"machine\": \"coolidge\", \"kernel\": \"dot\", \"problem\": {\"n\": \"1000\"}}",
    "Machine: Coolidge\nKERNEL: Dot\nProblem: {N: 1e3}\nmapping:\n",
    "machine: {base: coolidge, scratchpad.bytes: 4MiB}\nkernel: dot\nproblem: {n: 1_000}",
    "<<: {machine: coolidge, kernel: matmul}\nkernel: dot\nproblem: {<<: [{n: 1000.0}, {n: 5}]}",
    "machine: coolidge\nkernel: dot\nseed: &one 1\nproblem: {n: 1000, batch: *one}\n---\n",
};

START_TEST(reads_an_experiment_however_it_was_typed) {
    g_autoptr(Outcome) clean =
        shell("tilesim run --json %s",
              scratch_file("clean.yaml", "machine: coolidge\nkernel: dot\nproblem: {n: 1000}\n"));
    g_autoptr(Outcome) typed = shell("LC_ALL=de_DE.UTF-8 tilesim run --json '%s'",
                                     scratch_file("déjà vu.yaml", same_experiment[_i]));
    ck_assert_str_eq(typed->err, "");
    ck_assert(strcmp(typed->out, clean->out) == 0);
}
END_TEST

#define TEN(text) text text text text text text text text text text
#define ALIASES(name, of) name ": &" name " [" TEN("*" of ", ") "]\n"

static const char *const refusals[][2] = {
    {"a: 1\nb: 2\na: 3", "3:1: key 'a' is repeated"},
    {"a: &a [*a]", "1:8: alias *a has no anchor that ends before it"},
    {"a: 1\n---\nb: 2", "3:1: a second document"},
    {"a:\n\tb: 1", "2:1: not valid YAML"},
    {"a:\n\tb: 1", "not tabs"},
    {"a: 1\nb:\u00a02\nc: 3", "no-break space"},
    {"a: \xe9", "not UTF-8"},
    {"<<: 1", "'<<' takes keys with values"},
    {TEN(TEN("[")), "nested more than"},
    {"a: &a 1\n" ALIASES("b", "a") ALIASES("c", "b") ALIASES("d", "c") ALIASES("e", "d")
         ALIASES("f", "e") ALIASES("g", "f") ALIASES("h", "g") ALIASES("i", "h"),
     "with aliases expanded"},
};

START_TEST(names_the_place_and_the_cause) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(yaml_read_file(scratch_file("bad.yaml", refusals[_i][0]), &error));
    assert_contains(error->message, refusals[_i][1]);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("yaml");
    suite_add_loop(suite, reads_an_experiment_however_it_was_typed, G_N_ELEMENTS(same_experiment));
    return suite_add_loop(suite, names_the_place_and_the_cause, G_N_ELEMENTS(refusals));
}
