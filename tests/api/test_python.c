// The Python module, whose own tests are in python_module.py.
#include "tests/support/support.h"

START_TEST(passes_its_tests) {
    g_autoptr(Outcome) outcome = shell(PYTHON_WITH_MODULE " tests/api/python_module.py");
    size_t length = strlen(outcome->err);
    ck_assert_msg(outcome->status == 0, "%s", outcome->err + length - MIN(length, 3000));
}
END_TEST

Suite *test_suite(void) {
    return SUITE("python", passes_its_tests);
}
