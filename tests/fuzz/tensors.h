// Reads a fuzzer's input as a tensor's file.
#pragma once

#include "sim/data/formats/tensor_file.h"
#include "tests/fuzz/fuzz.h"

// A format of NULL is found from the bytes.
static inline void fuzz_read_tensor(const uint8_t *data, size_t size, ReadOptions options) {
    g_autoptr(FILE) stream = fmemopen((void *)data, size, "r");
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(Tensor) tensor =
        tensor_stream_read(stream, "fuzz", &options, &(Origin){0}, notes, &error);
    fuzz_expect_outcome(tensor, error);
}

// Whole, with its own type, and in a part of another shape.
static inline void fuzz_read_each_way(const uint8_t *data, size_t size, const char *format) {
    fuzz_read_tensor(data, size, (ReadOptions){.format = format});
    fuzz_read_tensor(data, size,
                     (ReadOptions){format, .keeps_type = true, .is_complex = ANSWER_NO});
    fuzz_read_tensor(data, size,
                     (ReadOptions){format, .offset = 1, .count = 2, .shape = {2, .sizes = {-1, 1}},
                                   .is_complex = ANSWER_YES, .transposes = true});
}
