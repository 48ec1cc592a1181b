// What each module in containers/ offers. It alone links the library for its format, since those
// would slow the start of every run.
#pragma once

#include "sim/data/formats/reading.h"

typedef struct {
    const char *version;
    bool (*read)(Reading *reading, GError **error);
} ContainerModule;

#define CONTAINER_MODULE(read)                                                                     \
    __attribute__((visibility("default")))                                                         \
    const ContainerModule tilesim_module = {TILESIM_VERSION, read}
