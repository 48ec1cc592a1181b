// What libFuzzer calls with each input.
#pragma once

#include "sim/error.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A reader gives a result or an error, never both or neither.
static inline void fuzz_expect_outcome(const void *result, const GError *error) {
    if (!result == !error)
        abort();
}
