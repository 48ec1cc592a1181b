#include "sim/data/npy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Tensor) tensor = npy_decode(data, size, &error);
    fuzz_expect_outcome(tensor, error);
    if (tensor)
        tensor_expect_finite(tensor, &error);
    g_clear_error(&error);
    g_autoptr(Tensor) exact = npy_decode_exact(data, size, &error);
    fuzz_expect_outcome(exact, error);
    return 0;
}
