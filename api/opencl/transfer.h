// The work of a command that moves bytes: its values at once, and its time on the host's link.
#pragma once

#include "api/opencl/commands.h"

// Rows of bytes in slices, as OpenCL's rectangular copies have them.
typedef struct {
    size_t row_bytes, rows, slices;
} TransferExtent;

// One end of a transfer: a place in a buffer, or else in the host's memory.
typedef struct {
    cl_mem buffer;
    void *host;
    size_t offset, row_pitch, slice_pitch;
} TransferSide;

static inline TransferExtent extent_of_bytes(size_t bytes) {
    return (TransferExtent){bytes, 1, 1};
}

// Both sides are within their bounds, and at least one is a buffer.
Work *transfer_new(TransferSide to, TransferSide from, TransferExtent extent);
// The pattern is copied.
Work *transfer_new_fill(TransferSide to, size_t bytes, const void *pattern, size_t pattern_bytes);
// Whether two sides share a byte of one buffer.
bool transfer_overlaps(TransferSide to, TransferSide from, TransferExtent extent);
