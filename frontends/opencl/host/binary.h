// A program as `tilesim compile` writes it and clCreateProgramWithBinary reads it: a line that says
// what it is, a checksum, and its bitcode as a GVariant.
#pragma once

#include "frontends/opencl/host/bitcode.h"

// How far it has been linked. The numbers are OpenCL's.
typedef enum { BINARY_OBJECT = 1, BINARY_LIBRARY = 2, BINARY_EXECUTABLE = 4 } BinaryKind;

GBytes *binary_pack(const Bitcode *bitcode, BinaryKind kind);
Bitcode *binary_unpack(const void *data, size_t bytes, BinaryKind *kind, GError **error);
