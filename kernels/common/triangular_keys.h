// The keys of the blocked mappings that `cholesky` and `solve` share.
#pragma once

#include "models/include/tilesim.h"

// clang-format off
#define TRIANGULAR_BLOCKED_KEYS                                                                    \
    {"block", TS_INTEGER, "Pivots in a panel; n or more gives each PE whole matrices",             \
     .style = "blocked", .minimum = 1},                                                            \
    {"chunk", TS_INTEGER, "With panels: terms of each sum that one transfer brings",               \
     .style = "blocked", .minimum = 1},                                                            \
    {"matrices", TS_INTEGER, "With whole matrices: those in a strip",                              \
     .style = "blocked", .minimum = 1},                                                            \
    {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic",                                \
     .style = "blocked", .minimum = 1, .maximum = 2},                                              \
    TS_MATRIX_KEY
// clang-format on
