// Every shipped experiment runs, and takes the cycles that are pinned for it.
#include "tests/support/support.h"

static char **files;

START_TEST(takes_its_pinned_cycles) {
    g_autoptr(Outcome) outcome = shell("tests/cli/pin.sh tilesim '%s'", files[_i]);
    ck_assert_msg(outcome->status == 0, "%s: %.1000s", files[_i], outcome->err);
    g_autofree char *pinned = NULL, *line = g_strconcat("\n", outcome->out, NULL);
    ck_assert(g_file_get_contents("tests/cli/pinned_cycles.txt", &pinned, NULL, NULL));
    ck_assert_msg(strstr(pinned, line), "not as pinned (if that is meant, run make pin): %s",
                  outcome->out);
}
END_TEST

Suite *test_suite(void) {
    g_autofree char *list = NULL;
    g_spawn_command_line_sync("tests/cli/pin.sh", &list, NULL, NULL, NULL);
    files = g_strsplit(g_strchomp(list), "\n", -1);
    return suite_add_loop(suite_create("examples"), takes_its_pinned_cycles,
                          (int)g_strv_length(files));
}
