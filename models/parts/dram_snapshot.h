#pragma once

#include "models/parts/dram_controller.h"
#include "sim/engine/snapshot.h"

void dram_controller_snapshot(DramController *controller, Snapshot *snapshot);
