#include "tests/support/support.h"

int64_t stage_figure(const json_t *report, const char *stage, const char *key) {
    return integer_at(entry_named(report, "stages", stage), key);
}

void assert_reruns(const json_t *report) {
    g_autofree char *text = json_dumps(report_get(report, "experiment"), REPORT_JSON_FLAGS);
    g_autoptr(json_t) again = report_of("%s", text);
    ck_assert_msg(json_equal(report, again), "it runs to another report: %.1500s", text);
}

void assert_path_has_no_gap(const json_t *report) {
    int64_t sum = 0;
    size_t i;
    const char *cause;
    json_t *stage, *cycles;
    json_array_foreach(report_get(report, "stages"), i, stage) {
        json_object_foreach(report_get(stage, "critical"), cause, cycles) {
            ck_assert_int_ge(json_integer_value(cycles), 0);
            sum += json_integer_value(cycles);
        }
    }
    ck_assert_int_eq(sum, integer_at(report, "cycles"));
}
