// W and Q of one run, from the graph of what it really executed.
#pragma once

#include "models/include/tilesim.h"
#include "sim/config/node.h"

// {n, w, q, w_over_q, w_declared, w_reachable, outputs, outputs_sampled, ops, verified},
// where `n` is the value of the problem's key `size_key`. Or null, if the graph would be too large.
json_t *measure_dataflow(const Node *experiment, const ts_kernel *kernel, const char *size_key,
                         GError **error);
