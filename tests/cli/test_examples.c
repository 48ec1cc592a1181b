// Every shipped experiment runs, and takes the cycles that are pinned for it.
#include "tests/support/support.h"

#include <math.h>

static char **files;

// An OpenCL kernel's cycles are pinned with LLVM 14. Another release may move an instruction or
// two out of a loop, which must not change them by more than 1%.
static bool is_near_with_another_llvm(const char *file, const char *pinned, const char *line) {
    g_autoptr(Outcome) exact = shell("! grep -q '^kernel: .*[.]cl$' '%s' || "
                                     "tilesim-llvm clang -dumpversion | grep -q '^14[.]'",
                                     file);
    g_autofree char *start = g_strdup_printf("\n%s ", file);
    const char *pinned_line = strstr(pinned, start);
    if (exact->status == 0 || !pinned_line)
        return false;
    double wanted = g_ascii_strtod(pinned_line + strlen(start), NULL);
    return fabs(g_ascii_strtod(line + strlen(start), NULL) - wanted) <= 0.01 * wanted;
}

START_TEST(takes_its_pinned_cycles) {
    g_autoptr(Outcome) outcome = shell("tests/cli/pin.sh tilesim '%s'", files[_i]);
    ck_assert_msg(outcome->status == 0, "%s: %.1000s", files[_i], outcome->err);
    g_autofree char *pinned = NULL, *line = g_strconcat("\n", outcome->out, NULL);
    ck_assert(g_file_get_contents("tests/cli/pinned_cycles.txt", &pinned, NULL, NULL));
    ck_assert_msg(strstr(pinned, line) || is_near_with_another_llvm(files[_i], pinned, line),
                  "not as pinned (if that is meant, run make pin): %s", outcome->out);
}
END_TEST

Suite *test_suite(void) {
    g_autofree char *list = NULL;
    g_spawn_command_line_sync("tests/cli/pin.sh", &list, NULL, NULL, NULL);
    files = g_strsplit(g_strchomp(list), "\n", -1);
    return suite_add_loop(suite_create("examples"), takes_its_pinned_cycles,
                          (int)g_strv_length(files));
}
