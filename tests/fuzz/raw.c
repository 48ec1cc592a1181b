#include "tests/fuzz/tensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // The first line is the format, as a user might spell it.
    g_autofree char *format = g_strndup((const char *)data, MIN(size, 16));
    fuzz_read_each_way(data, size, g_strdelimit(format, "\n", '\0'));
    fuzz_read_tensor(data, size, (ReadOptions){"cf32_be", .header_bytes = 3, .count = 1});
    return 0;
}
