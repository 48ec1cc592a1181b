// The kernels that an experiment can name.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// The built-in kernels, by name, ending with NULL. Each kernels/NAME/NAME.c defines NAME_kernel.
extern const ts_kernel *const catalogue_kernels[];

// A built-in kernel, or NULL.
const ts_kernel *catalogue_find(const char *name);
// Whether the name is that of a file of source code.
bool catalogue_is_file(const char *name);
// The kernel that the `kernel` of an experiment or a stage names.
const ts_kernel *catalogue_read(const Node *stage, GError **error);
// Once its plans have gone.
void catalogue_release(const ts_kernel *kernel);
// Whether it may keep something from one plan to the next that the simulator cannot see.
bool catalogue_may_keep_state(const ts_kernel *kernel);
