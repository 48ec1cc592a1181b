#include "frontends/c/crash_guard.h"
#include "tests/support/support.h"

#include <cblas.h>

// Not a test of speed: only so that a hang ends.
enum { TIMEOUT_SECONDS = 600 };

static TCase *case_in(Suite *suite, const char *name) {
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    suite_add_tcase(suite, group);
    return group;
}

Suite *suite_of(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    for (; *tests; tests++)
        tcase_add_test(case_in(suite, (*tests)->name), *tests);
    return suite;
}

Suite *suite_add_loop(Suite *suite, const TTest *test, int count) {
    tcase_add_loop_test(case_in(suite, test->name), test, 0, count);
    return suite;
}

#ifdef __SANITIZE_ADDRESS__
static const bool is_sanitized = true;
#else
static const bool is_sanitized = false;
#endif

Suite *suite_add_seeds(Suite *suite, const TTest *test, int count) {
    return suite_add_loop(suite, test, is_sanitized ? (count + 2) / 3 : count);
}

Suite *suite_add_large(Suite *suite, const TTest *test, int count) {
    return is_sanitized ? suite : suite_add_loop(suite, test, count);
}

Suite *suite_add_reference(Suite *suite, const TTest *test, int count) {
    if (g_getenv("TILESIM_REFERENCE_DATA"))
        return suite_add_loop(suite, test, count);
    printf("%s:%d: skipped: %s needs TILESIM_REFERENCE_DATA\n", test->file, test->line, test->name);
    return suite;
}

int main(void) {
    crash_guard_install(NULL);
    openblas_set_num_threads(1);
    g_autofree char *scratch = g_dir_make_tmp("tilesim-test-XXXXXX", NULL);
    g_autofree char *programs =
        g_path_get_dirname(g_getenv("TILESIM") ? g_getenv("TILESIM") : "build/");
    g_autofree char *absolute = g_canonicalize_filename(programs, NULL);
    g_autofree char *path = g_strconcat(absolute, ":", g_getenv("PATH"), NULL);
    g_autofree char *cache = g_build_filename(scratch, "cache", NULL);
    g_setenv("PATH", path, true);
    g_setenv("XDG_CACHE_HOME", cache, true);
    g_setenv("TILESIM_TEST_SCRATCH", scratch, true);

    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    g_spawn_sync(NULL, (char *[]){"rm", "-rf", scratch, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL,
                 NULL, NULL, NULL, NULL, NULL);
    return failed != 0;
}
