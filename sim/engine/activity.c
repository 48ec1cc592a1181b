#include "sim/engine/activity.h"

const char *cause_name(Cause cause) {
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_COMPUTE] = "compute", [CAUSE_OVERHEAD] = "overhead",
        [CAUSE_MEMORY] = "memory",   [CAUSE_BANK_CONFLICT] = "bank_conflict",
        [CAUSE_DDR] = "ddr",         [CAUSE_DMA] = "dma",
        [CAUSE_RECEIVE] = "receive", [CAUSE_SEND] = "send",
        [CAUSE_BARRIER] = "barrier", [CAUSE_IDLE] = "idle",
    };
    return names[cause];
}
