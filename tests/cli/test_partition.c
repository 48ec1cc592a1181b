// `tilesim partition` on programs as users write them.
#include "tests/support/support.h"

static json_t *partition_of(const char *source, const char *flags) {
    g_autoptr(Outcome) outcome =
        shell("tilesim partition '%s' --json %s", scratch_file("a b.c", source), flags);
    ck_assert_msg(outcome->status == 0, "%.1000s", outcome->err);
    json_t *report = json_loads(outcome->out, 0, NULL);
    ck_assert_msg(report, "%.1000s", outcome->out);
    return report;
}

static int64_t of_object(const json_t *report, const char *name, const char *key) {
    return integer_at(entry_named(report, "objects", name), key);
}

static int64_t home_of(const json_t *partition, const char *name) {
    const json_t *home = json_object_get(json_object_get(partition, "placement"), name);
    ck_assert_ptr_nonnull(home);
    return json_integer_value(home);
}

// Slide 23. The store through `b` ties the heap to bar, though this run takes only one branch.
START_TEST(pointer_example_merges) {
    g_autoptr(json_t) report =
        partition_of("#include <stdlib.h>\n"
                     "int x, foo[100], bar[100], cond = 1;\n"
                     "void main() { int *a = malloc(40), *b, c;\n"
                     "  if (cond) { c = foo[1]; b = a; } else { c = bar[1]; b = &bar[1]; }\n"
                     "  *b = 100; foo[0] = c; }",
                     "--memory-bytes 440");
    ck_assert_int_eq(of_object(report, "main.malloc:3", "group"),
                     of_object(report, "bar", "group"));
    ck_assert_int_ne(of_object(report, "foo", "group"), of_object(report, "bar", "group"));
    ck_assert(json_is_false(report_get(entry_named(report, "objects", "x"), "used")));
    const char *names[] = {"strategies.unaware", "strategies.greedy", "strategies.global"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const json_t *strategy = report_get(report, names[i]);
        ck_assert_int_eq(home_of(strategy, "main.malloc:3"), home_of(strategy, "bar"));
        ck_assert_int_ne(home_of(strategy, "foo"), home_of(strategy, "bar"));
    }
}
END_TEST

static const char ordinary[] =
    "#include <setjmp.h>\n#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "
    "<string.h>\n"
    "typedef struct Node { struct Node *next; long key; } Node;\n"
    "typedef struct { double v[10]; } Big;\n"
    "int left[8], right[8], *sides[] = {left, right}, close[3], n = 100; jmp_buf out;\n"
    "int deep(int d) { int pad[4]; pad[d & 3] = d; return d ? deep(d - 1) + pad[d & 3] : 0; }\n"
    "__attribute__((noinline)) double pick(Big big, int i) { return big.v[i] *= 2; }\n"
    "int sum(int k, ...) { va_list a; va_start(a, k); k += va_arg(a, int); va_end(a); return k; }\n"
    "int add(int a, int b) { return a + b; } int sub(int a, int b) { return a - b; }\n"
    "int (*actions[])(int, int) = {add, sub};\n"
    "int main(int argc, char **argv) { Node *list = 0; int *grown = 0, s = 0; void *aligned;\n"
    "  for (int i = 0; i < n; i++) { Node *a = calloc(1, sizeof *a); a->next = list; list = a; }\n"
    "  for (int i = 0; i < n; i++) { grown = realloc(grown, 4 * i + 4); grown[i] = i; }\n"
    "  for (int i = 0; i < n; i++) { char *a = malloc(30); memset(a, i, 30); s += a[i % 30]; "
    "free(a); }\n"
    "  char *text = strdup(\"hello\"); if (posix_memalign(&aligned, 64, 72)) return 1;\n"
    "  for (int i = 1; i <= n; i++) { short vla[i]; vla[i / 2] = 1; sides[i & 1][i & 7] += vla[i / "
    "2];\n"
    "    switch (i % 5) { case 0: s++; break; case 1: s ^= 3; default: s = actions[i & 1](s, i); } "
    "}\n"
    "  Big big = {{1, 2}}; close[argc] = text[argc] + *argv[0]; if (!setjmp(out)) longjmp(out, "
    "1);\n"
    "  printf(\"%d\\n\", s); fprintf(stderr, \"noise\\n\");\n"
    "  exit(deep(9) != 45 || pick(big, argc) != 4 || sum(1, 2) != 3 || grown[99] != 99); }\n";

START_TEST(ordinary_c_gives_its_objects) {
    static const struct {
        const char *name;
        int bytes;
    } objects[] = {{"close", 12},
                   {"deep.pad", 10 * 16},
                   {"pick.big", 80},
                   {"main.calloc:15", 1600},
                   {"main.realloc:16", 400},
                   {"main.malloc:17", 30},
                   {"main.strdup:18", 6},
                   {"main.posix_memalign:18", 72},
                   {"main.vla:19", 200}};
    g_autoptr(json_t) report = partition_of(ordinary, "--clusters 5");
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
        ck_assert_int_eq(of_object(report, objects[i].name, "bytes"), objects[i].bytes);
    // Only the profile can tell, since the pointer comes from memory.
    ck_assert_int_eq(of_object(report, "left", "group"), of_object(report, "right", "group"));
    ck_assert_int_ne(of_object(report, "left", "group"), of_object(report, "sides", "group"));
    ck_assert_int_eq(integer_at(report, "library_calls.realloc"), 100);
    ck_assert_uint_eq(json_array_size(report_get(report, "strategies.global.bytes")), 5);
    ck_assert_uint_eq(json_array_size(report_get(report, "placements")), 0);
    g_autoptr(json_t) again = partition_of(ordinary, "--clusters 5");
    ck_assert(json_equal(report, again));
}
END_TEST

START_TEST(allocations_at_one_place_are_apart) {
    g_autoptr(json_t) report = partition_of(
        "#include <stdlib.h>\n#define BOTH char *c = malloc(n), *d = malloc(2 * n)\nint n = 8;\n"
        "int main(void) { char a[n], b[2 * n]; BOTH;\n"
        "  for (int i = 0; i < n; i++) a[i] = b[i] = c[i] = d[i] = i;\n"
        "  return a[n / 2] + b[n / 2] - c[n / 2] - d[n / 2]; }",
        "");
    ck_assert_int_eq(of_object(report, "main.vla:4", "bytes"), 8);
    ck_assert_int_eq(of_object(report, "main.vla:4#2", "bytes"), 16);
    ck_assert_int_eq(of_object(report, "main.malloc:4", "bytes"), 8);
    ck_assert_int_eq(of_object(report, "main.malloc:4#2", "bytes"), 16);
}
END_TEST

// Each array is a chain of its own, so balance costs nothing.
START_TEST(global_balances_independent_data) {
    g_autoptr(json_t) report = partition_of(
        "int a[999], b[999], c[999], d[999];\n"
        "#define WALK(x) for (int i = 0, at = 0; i < 5000; i++) at = x[at] = x[at] % 999;\n"
        "int main(void) { WALK(a) WALK(b) WALK(c) WALK(d) }",
        "");
    const json_t *bytes = report_get(report, "strategies.global.bytes");
    ck_assert(json_equal(json_array_get(bytes, 0), json_array_get(bytes, 1)));
    ck_assert_uint_eq(json_array_size(report_get(report, "placements")), 8);
}
END_TEST

START_TEST(table_shows_rawcaudio) {
    g_autoptr(Outcome) outcome =
        shell("tilesim partition configs/examples/partition/adpcm_encode.c <&- | tr -s ' '");
    const char *parts[] = {"\nsamples 2,000 ",
                           "\ncodes 500 ",
                           "\nstep_table 356 ",
                           "\nindex_table 64 ",
                           "\nstate 4 ",
                           "\nbest ",
                           "all 16",
                           "input that was profiled"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(outcome->out, parts[i]);
}
END_TEST

#define TWO "char a[600], b[600], *p[] = {a, b}; int main(int n) { "

static const struct {
    const char *source, *flags;
    Status status;
    const char *part;
} refusals[] = {
    {"#include <stdio.h>\nint main(void) { puts(\"x\"); return 3; }", "", 1,
     "exited with status 3"},
    {"int main(void) { return y; }", "", 2, "bad.c:1:25: error"},
    {"int f(void) { return 0; }", "", 2, "has no main"},
    {"int g(void); int main(void) { return g(); }", "", 2, "undefined reference to `g'"},
    {"#include <unistd.h>\nint main(void) { return fork(); }", "", 2, "calls fork"},
    {"char a[3L << 30], b[9]; int main(int n) { return a[n] + b[n]; }", "", 2,
     "a reaches 3221225472 bytes"},
    {"#include <stdlib.h>\nint main(void) { for (;;) *(char *)malloc(999) = 1; }", "", 2,
     "main.malloc:2 reaches"},
    {TWO "for (int i = 0; i < 2 * n; i++) *p[i]= 1; }", "--memory-bytes 1000", 2,
     "a, b must share a memory"},
    {TWO "return a[n] + b[n]; }", "--memory-bytes 1000 --clusters 1", 2, "1216 bytes in all"},
    {"int *p;\nint main(void) {\nreturn *p; }", "", 3, "(Segmentation fault) near line 3, in main"},
    {"#include <assert.h>\nint main(int n) { assert(n == 5); }", "", 3, "n == 5"},
    {"int main(void) { for (;;); }", "--max-seconds 0.1", 3, "did not end within 0.1 s"},
    {"", "--clusters 0", 2, "--clusters"},
    {"", "--move-cycles -1", 2, "--move-cycles"},
};

START_TEST(fault_is_named) {
    g_autoptr(Outcome) outcome =
        shell("tilesim partition '%s' %s", scratch_file("bad.c", refusals[_i].source),
              refusals[_i].flags);
    assert_contains(outcome->err, refusals[_i].part);
    ck_assert_int_eq(outcome->status, refusals[_i].status);
    // Only a failed check still has a report.
    ck_assert_int_eq(strstr(outcome->out, "global") != NULL, outcome->status == 1);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("partition", pointer_example_merges, ordinary_c_gives_its_objects,
                                allocations_at_one_place_are_apart,
                                global_balances_independent_data, table_shows_rawcaudio),
                          fault_is_named, G_N_ELEMENTS(refusals));
}
