#include "models/runtime/launch.h"

#include "models/pe/access.h"
#include "models/pe/channel.h"
#include "sim/arithmetic.h"

#include <inttypes.h>

static bool house_global(Chip *chip, ts_buffer *buffer, GError **error) {
    Space *space = &chip->ddr.space;
    buffer->memory = chip->machine->ddr.channels ? MEMORY_DDR : MEMORY_TILE;
    if (buffer->memory == MEMORY_TILE || (buffer->address = space_take(space, buffer->bytes)) >= 0)
        return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "'%s' needs %" PRId64 " bytes, but DDR has %" PRId64 ", of which %" PRId64
                     " are free",
                     buffer->name, buffer->bytes, space->capacity_bytes,
                     space->capacity_bytes - space->used_bytes);
}

static bool blame_mapping(const ts_plan *plan, const Task *task, GError **error) {
    g_prefix_error(error, "the mapping does not fit: task %s: ", task->name);
    return mark_prefix(plan->mapping->mark, error);
}

static bool house_buffers(ts_plan *plan, GError **error) {
    for (guint i = 0; i < plan->buffers->len; i++) {
        ts_buffer *buffer = plan->buffers->pdata[i];
        if (!buffer->owner && !buffer->is_housed && !house_global(plan->chip, buffer, error))
            return mark_prefix(plan->problem->mark, error);
        if (buffer->owner &&
            !pe_allocate_buffer(CONTAINER_OF(buffer->owner, ts_task, core), buffer, error))
            return blame_mapping(plan, buffer->owner, error);
    }
    return true;
}

static bool open_channels(ts_plan *plan, GError **error) {
    for (guint i = 0; i < plan->channels->len; i++)
        channel_lay(plan->channels->pdata[i]);
    for (guint i = 0; i < plan->channels->len; i++) {
        ts_channel *channel = plan->channels->pdata[i];
        if (!channel_open(channel, error))
            return blame_mapping(plan, &channel->def.to->core, error);
        channel->next_of_sender = channel->def.from->outgoing;
        channel->def.from->outgoing = channel;
    }
    return true;
}

static void evict(Chip *chip, const GPtrArray *buffers) {
    for (guint i = 0; buffers && i < buffers->len; i++)
        if (((ts_buffer *)buffers->pdata[i])->owner)
            pe_release_buffer(chip, buffers->pdata[i]);
}

static void retire(ts_plan *plan) {
    for (guint i = 0; i < plan->channels->len; i++)
        channel_close(plan->channels->pdata[i]);
    evict(plan->chip, plan->buffers);
    for (guint i = 0; i < plan->tasks->len; i++)
        evict(plan->chip, ((ts_task *)plan->tasks->pdata[i])->allocated);
    if (plan->on_end)
        plan->on_end(plan, plan->context);
}

static void live(Task *core) {
    ts_task *task = CONTAINER_OF(core, ts_task, core);
    task->def.run(task, task->def.arguments);
    if (task->operations && pe_is_on_port(task))
        task_fault(core, "it did arithmetic, which an edge port cannot");
    for (ts_channel *channel = task->outgoing; channel; channel = channel->next_of_sender)
        if (channel->is_ring)
            ring_flush(&channel->ring);
    ts_dma_fence(task);
    access_flush_cache(task);
    task_take_turn(core);
    if (--task->plan->unfinished == 0)
        retire(task->plan);
}

bool plan_launch(ts_plan *plan, Chip *chip, Cycle start, GError **error) {
    plan->chip = chip;
    plan->unfinished = plan->tasks->len;
    for (guint i = 0; i < plan->tasks->len; i++)
        ((ts_task *)plan->tasks->pdata[i])->chip = chip;
    if (!house_buffers(plan, error) || !open_channels(plan, error))
        return false;
    for (guint i = 0; i < plan->tasks->len; i++)
        task_start(&((ts_task *)plan->tasks->pdata[i])->core, chip->engine, live, start);
    return true;
}
