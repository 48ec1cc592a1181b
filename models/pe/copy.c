#include "models/pe/copy.h"

#include "models/pe/cached_scratchpad.h"
#include "models/pe/guard.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

static void landed(DmaJob *job) {
    Copy *copy = CONTAINER_OF(job, Copy, job);
    copy->has_landed = true;
    if (copy->is_awaited)
        task_wake(copy->issuer, 0);
}

// A copy that crosses slabs counts as if it were all in its first.
static void count(TaskTraffic *traffic, const Region *to, const Region *from) {
    int64_t bytes = region_bytes(from);
    from->buffer->fetched_bytes += bytes;
    traffic->copied_bytes += bytes;
    bool reads_ddr = from->buffer->at.memory == MEMORY_DDR,
         writes_ddr = to->buffer->at.memory == MEMORY_DDR;
    traffic->ddr_read_bytes += reads_ddr ? bytes : 0;
    traffic->ddr_written_bytes += writes_ddr ? bytes : 0;
    if (!reads_ddr && !writes_ddr &&
        buffer_cluster_at(to->buffer, to->offset) != buffer_cluster_at(from->buffer, from->offset))
        traffic->remote_bytes += bytes;
}

ts_dma copy_start(ts_task *task, const Region *to, const Region *from) {
    if (!task->machine->dma.threads)
        task_fault(&task->core, "it starts a DMA copy, but machine %s has no DMA",
                   task->machine->name);
    guard_hazards(task, to, true);
    guard_hazards(task, from, false);
    if (regions_overlap(to, from))
        task_fault(&task->core, "a DMA copy within '%s' overlaps itself", to->buffer->name);
    Copy *copy = g_new(Copy, 1);
    *copy = (Copy){
        .job = {.to = *to, .from = *from, .landed = landed},
        .issuer = &task->core,
        .number = ++task->copies_started,
        .issued = task->core.now,
    };
    if (!task->copies)
        task->copies = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(task->copies, copy);
    count(&task->traffic, to, from);
    guard_claim(copy);
    dma_issue(task->chip, task->cluster, &task->core, &copy->job);
    return (ts_dma){copy->number};
}

ts_dma ts_dma_start(ts_task *task, ts_view to, ts_view from) {
    Region target = guard_view(task, &to, true), source = guard_view(task, &from, false);
    if (view_words(&to) != view_words(&from))
        task_fault(&task->core, "it copies %" PRId64 " words of '%s' to %" PRId64 " of '%s'",
                   view_words(&from), from.buffer->name, view_words(&to), to.buffer->name);
    if (!number_types_match(to.buffer->type, from.buffer->type))
        task_fault(&task->core,
                   "DMA cannot convert the %s of '%s' to the %s of '%s': a PE must, with ts_copy "
                   "or a stream",
                   number_type_name(from.buffer->type), from.buffer->name,
                   number_type_name(to.buffer->type), to.buffer->name);
    return copy_start(task, &target, &source);
}

static void await(ts_task *task, guint index) {
    static const Obstacle dma = {"a DMA copy", NULL};
    Copy *copy = task->copies->pdata[index];
    task_take_turn(&task->core);
    if (!copy->has_landed) {
        copy->is_awaited = true;
        task_sleep(&task->core, CAUSE_DMA, &dma);
    }
    cached_scratchpad_forget(task);
    guard_release(copy);
    g_ptr_array_remove_index(task->copies, index);
}

void ts_dma_wait(ts_task *task, ts_dma copy) {
    for (guint i = 0; task->copies && i < task->copies->len; i++) {
        if (((Copy *)task->copies->pdata[i])->number == copy.number) {
            await(task, i);
            return;
        }
    }
}

void ts_dma_fence(ts_task *task) {
    while (task->copies && task->copies->len)
        await(task, 0);
}
