// The arrays that a caller of libtilesim has given, which an experiment names with `array`. Each is
// kept as a .npy file in memory. The list is the thread's, as those of used_files.h are.
#pragma once

#include "sim/data/formats/reading.h"

// It fails if that name has been given already.
bool memory_files_add(const char *name, GBytes *npy, GError **error);
void memory_files_clear(void);

// As tensor_file_read, of the one that options->array names.
Tensor *memory_file_read(const ReadOptions *options, Origin *origin, GPtrArray *notes,
                         GError **error);
