#include "sim/data/formats/sigmf.h"
#include "tests/fuzz/tensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // The metadata is its own dataset too.
    g_autoptr(GBytes) meta = g_bytes_new_static(data, size);
    g_autoptr(FILE) stream = fmemopen((void *)data, size, "r");
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    Reading reading = {&(ReadOptions){.count = 1}, .notes = notes};
    bool is_read = sigmf_read_dataset(&reading, meta, stream, 0, (int64_t)size, &error);
    fuzz_expect_outcome(is_read ? reading.tensor : NULL, error);
    tensor_unref(reading.tensor);
    return 0;
}
