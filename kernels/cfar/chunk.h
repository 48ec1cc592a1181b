// How large the blocked mapping's strips should be, and how many PEs take them.
#pragma once

#include "kernels/cfar/strips.h"

// As many as have a strip and room for it, but at least one in each cluster.
int64_t cfar_workers(const ts_machine *machine, const Cfar *cfar, Strips strips, int64_t buffers);
int64_t cfar_default_chunk(ts_plan *plan, const Cfar *cfar, int64_t buffers);
