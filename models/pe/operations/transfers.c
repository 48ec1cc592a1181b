// The transfers of driver.h: DMA jobs between buffers that have a place, but no values.
#include "models/include/driver.h"
#include "models/parts/dma.h"
#include "models/pe/pe.h"
#include "sim/arithmetic.h"

struct ts_issuer {
    ts_task *task;
    ts_buffer own;
    int64_t under_way;
    bool is_waiting;
    EventList spare;
};

typedef struct {
    DmaJob job;
    ts_issuer *issuer;
    ts_buffer peer;
    // Room for a multicast's receivers, which is kept when the transfer is used again.
    int capacity;
    DmaTarget *targets;
    ts_buffer *scratchpads;
} Transfer;

ts_issuer *ts_issuer_new(ts_task *task) {
    ts_issuer *issuer = chip_memory(task->chip, sizeof *issuer);
    *issuer = (ts_issuer){task, .own = {.at = {MEMORY_SCRATCHPAD, .cluster = task->cluster}}};
    return issuer;
}

static void landed(DmaJob *job) {
    ts_issuer *issuer = CONTAINER_OF(job, Transfer, job)->issuer;
    event_list_append(&issuer->spare, &job->link);
    if (--issuer->under_way == 0 && issuer->is_waiting)
        task_wake(&issuer->task->core, 0);
}

// Returns how many there are. Fills in their buffers, unless that is NULL.
static int find_receivers(const Machine *machine, int first_node, int last_node,
                          ts_buffer *scratchpads) {
    int columns = (int)machine->noc.columns, count = 0;
    for (int y = first_node / columns; y <= last_node / columns; y++) {
        for (int x = first_node % columns; x <= last_node % columns; x++) {
            int node = y * columns + x;
            if (node >= machine->clusters || ddr_channel_at(machine, node) >= 0)
                continue;
            if (scratchpads)
                scratchpads[count] = (ts_buffer){.at = {MEMORY_SCRATCHPAD, .cluster = node}};
            count++;
        }
    }
    return count;
}

static void aim_multicast(Transfer *transfer, ts_transfer def) {
    Chip *chip = transfer->issuer->task->chip;
    int count = find_receivers(chip->machine, def.node, def.last_node, NULL);
    if (count > transfer->capacity) {
        transfer->capacity = MAX(count, 2 * transfer->capacity);
        size_t capacity = (size_t)transfer->capacity;
        transfer->targets = chip_memory(chip, capacity * sizeof(DmaTarget));
        transfer->scratchpads = chip_memory(chip, capacity * sizeof(ts_buffer));
    }
    find_receivers(chip->machine, def.node, def.last_node, transfer->scratchpads);
    for (int i = 0; i < count; i++)
        transfer->targets[i].region = region_of_bytes(&transfer->scratchpads[i], 0, def.bytes);
    transfer->job = (DmaJob){.from = region_of_bytes(&transfer->issuer->own, 0, def.bytes),
                             .targets = transfer->targets,
                             .target_count = count,
                             .is_linked = def.is_linked};
}

static void aim_unicast(Transfer *transfer, ts_transfer def) {
    const Chip *chip = transfer->issuer->task->chip;
    int channel = ddr_channel_at(chip->machine, def.node);
    Region own = region_of_bytes(&transfer->issuer->own, 0, def.bytes);
    Region peer = region_of_bytes(&transfer->peer, 0, def.bytes);
    transfer->peer =
        (ts_buffer){.at = {channel < 0 ? MEMORY_SCRATCHPAD : MEMORY_DDR, .cluster = def.node}};
    transfer->job = (DmaJob){.to = def.writes ? peer : own,
                             .from = def.writes ? own : peer,
                             .ddr_channel = channel < 0 ? NULL : chip->ddr.channels[channel],
                             .ddr_node = def.node};
}

void ts_transfer_start(ts_issuer *issuer, int64_t delay, ts_transfer def) {
    ts_task *task = issuer->task;
    ts_spend(task, MAX(delay - task->machine->dma.issue_cycles, 0));
    task_take_turn(&task->core);
    Event *spare = event_list_pop(&issuer->spare);
    Transfer *transfer =
        spare ? CONTAINER_OF(spare, Transfer, job.link) : chip_memory(task->chip, sizeof *transfer);
    transfer->issuer = issuer;
    if (def.is_multicast)
        aim_multicast(transfer, def);
    else
        aim_unicast(transfer, def);
    transfer->job.landed = landed;
    transfer->job.network = def.network;
    issuer->under_way++;
    dma_issue(task->chip, task->cluster, &task->core, &transfer->job);
}

void ts_transfers_wait(ts_issuer *issuer) {
    static const Obstacle transfers = {"its transfers", NULL};
    task_take_turn(&issuer->task->core);
    issuer->is_waiting = true;
    if (issuer->under_way)
        task_sleep(&issuer->task->core, CAUSE_DMA, &transfers);
    issuer->is_waiting = false;
}
