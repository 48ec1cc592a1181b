// Every shipped experiment runs.
#include "tests/support/support.h"

#include <glob.h>

static glob_t files;

START_TEST(runs_and_is_verified) {
    g_autoptr(Outcome) outcome = shell("tilesim run '%s'", files.gl_pathv[_i]);
    ck_assert_msg(outcome->status == 0, "%s: %.1000s", files.gl_pathv[_i], outcome->err);
}
END_TEST

Suite *test_suite(void) {
    glob("configs/{.,examples,classify,figures}/*.yaml", GLOB_BRACE, NULL, &files);
    return suite_add_loop(suite_create("examples"), runs_and_is_verified, (int)files.gl_pathc);
}
