// Helper programs and modules, which hold what tilesim does not link itself.
#pragma once

#include "sim/error.h"

// Beside the running program if it is there, and otherwise where it would be installed.
char *helper_path(const char *name);

// The struct `tilesim_module` of tilesim-NAME.so, whose first field is its release's version.
// `needs` says what to install if it is not there. A module is never unloaded, since libraries keep
// caches until the process ends.
const void *helper_load_module(const char *name, const char *needs, GError **error);
