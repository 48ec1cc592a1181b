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

void ts_transfer_start(ts_issuer *issuer, int64_t delay, ts_transfer def) {
    ts_task *task = issuer->task;
    ts_spend(task, MAX(delay - task->machine->dma.issue_cycles, 0));
    task_take_turn(&task->core);
    Event *spare = event_list_pop(&issuer->spare);
    Transfer *transfer =
        spare ? CONTAINER_OF(spare, Transfer, job.link) : chip_memory(task->chip, sizeof *transfer);
    int channel = ddr_channel_at(task->machine, def.node);
    Region own = region_of_bytes(&issuer->own, 0, def.bytes);
    Region peer = region_of_bytes(&transfer->peer, 0, def.bytes);
    *transfer = (Transfer){
        .job = {.to = def.writes ? peer : own,
                .from = def.writes ? own : peer,
                .landed = landed,
                .network = def.network,
                .ddr_channel = channel < 0 ? NULL : task->chip->ddr.channels[channel],
                .ddr_node = def.node},
        .issuer = issuer,
        .peer = {.at = {channel < 0 ? MEMORY_SCRATCHPAD : MEMORY_DDR, .cluster = def.node}},
    };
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
