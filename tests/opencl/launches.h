// Experiments with the kernels of a file in this folder.
#pragma once

#include "tests/support/support.h"

// The start of an experiment, whose `problem` is left open.
#define LAUNCH(file, entry)                                                                        \
    "{machine: coolidge, kernel: tests/opencl/" file ".cl, problem: {entry: " entry ", "

static inline const json_t *profile_of(const json_t *report) {
    return json_array_get(report_get(report, "profile"), 0);
}

static inline const char *printed_by(const json_t *report) {
    return json_string_value(report_get(profile_of(report), "printed"));
}

// For `expect`.
static inline const char *file_of_values(const char *values) {
    return scratch_file("expected.csv", values);
}

#define assert_verified(report) ck_assert(json_is_true(report_get(report, "verified")))
