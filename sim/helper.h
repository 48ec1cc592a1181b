// Helper programs and modules, which hold what tilesim does not link itself.
#pragma once

// Beside the running program if it is there, and otherwise where it would be installed.
char *helper_path(const char *name);
