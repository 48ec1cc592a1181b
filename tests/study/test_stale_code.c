// Compiled code is not used again once a compiler would find other headers.
#include "tests/support/support.h"

// Each prints the VALUE that its source was compiled with.
static const struct {
    const char *file, *source, *command;
} programs[] = {
    {"k.cl", "kernel void k() { printf(\"value %d\\n\", VALUE); }",
     "tilesim run opencl.yaml | grep ^value"},
    {"k.c",
     "#include <stdio.h>\n#include <tilesim.h>\n"
     "static void work(ts_task *task, const void *unused) { printf(\"value %d\\n\", VALUE); }\n"
     "static void plan(ts_plan *plan) { ts_task_new(plan, (ts_task_def){work}, \"one\"); }\n"
     "const ts_kernel kernel = {.blocked = plan};",
     "tilesim run c.yaml 2>&1 | grep ^value"},
    {"k.c", "int main(void) { return VALUE; }",
     "tilesim partition k.c 2>&1 | sed -n 's/.*exited with status \\([0-9]*\\).*/value \\1/p'"},
};
enum { OPENCL, C_KERNEL, PARTITION };

#define OR_ELSE_1 "\n#ifndef VALUE\n#define VALUE 1\n#endif"

// The headers in late/ make VALUE 1. Then one appears that makes it 2.
static const struct {
    int program;
    const char *head, *appears;
} cases[] = {
    {OPENCL, "#include \"h.h\"", "h.h"},
    {OPENCL, "#define NAME <deep/h.h>\n#include NAME", "early/deep/h.h"},
    {C_KERNEL, "#include \"math.h\"" OR_ELSE_1, "math.h"},
    {C_KERNEL, "#if __has_include(\"own.h\")\n#include \"own.h\"\n#endif" OR_ELSE_1, "own.h"},
    {PARTITION, "#include \"stdlib.h\"" OR_ELSE_1, "stdlib.h"},
};

START_TEST(a_header_that_appears_earlier_is_used) {
    g_autofree char *source =
        g_strconcat(cases[_i].head, "\n", programs[cases[_i].program].source, NULL);
    scratch_file(programs[cases[_i].program].file, source);
    scratch_file("c.yaml", "{machine: coolidge, kernel: k.c}");
    scratch_file("opencl.yaml", "{machine: coolidge, kernel: k.cl, problem: {global: 1, options: "
                                "-I early -I late}}");
    g_autoptr(Outcome) outcome =
        shell("cd %s; mkdir -p early/deep late/deep; export XDG_CACHE_HOME=$PWD/cache\n"
              "echo '#define VALUE 1' | tee late/h.h >late/deep/h.h\n"
              "value() { %s; }\n"
              "value; echo '#define VALUE 2' >%s; value",
              scratch_path(""), programs[cases[_i].program].command, cases[_i].appears);
    ck_assert_str_eq(outcome->out, "value 1\nvalue 2\n");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(suite_create("stale code"), a_header_that_appears_earlier_is_used,
                          TS_COUNT(cases));
}
