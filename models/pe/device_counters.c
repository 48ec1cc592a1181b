#include "models/include/device_counters.h"

#include "models/pe/batch.h"

int64_t device_counter(ts_task *task, DeviceCounter counter) {
    const Cycle *spent = task->core.spent;
    Cycle for_memory = spent[CAUSE_DDR] + spent[CAUSE_BANK_CONFLICT];
    switch (counter) {
    case COUNTER_CYCLES:
        return pe_now(task);
    case COUNTER_OPERATIONS:
        return task->operations;
    case COUNTER_MEMORY_STALL_CYCLES:
        return for_memory;
    case COUNTER_STALL_CYCLES:
        return for_memory + spent[CAUSE_DMA] + spent[CAUSE_BARRIER];
    default:
        return 0;
    }
}
