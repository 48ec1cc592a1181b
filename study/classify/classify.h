// Hoffmann and Lebak's classes: how W/Q grows with the size of the problem.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// The experiment for a built-in kernel's name, a kernel's C file or an experiment's file, with each
// KEY=VALUE of `assignments` applied.
Node *classify_read(const char *name, char *const *assignments, GError **error);

// {class, size_key, w_slope, q_slope, points[], notes[]}, as in docs/classify.md. If `kernel` is
// set, it runs in place of the experiment's.
json_t *classify_experiment(const Node *experiment, const ts_kernel *kernel, GError **error);

// From the slopes of log W and log Q against log N.
const char *classify_slopes(double w, double q);
