// Moves whole blocks, between memories and over channels, in the way that the machine does it.
#include "models/pe/alu.h"
#include "models/pe/channel.h"
#include "models/pe/guard.h"
#include "models/pe/long_operation.h"

#include <inttypes.h>

// Loads and stores that leave the bytes as they are.
static void move_bytes(ts_task *task, const Region *to, const Region *from) {
    if (region_bytes(to) != region_bytes(from))
        task_fault(&task->core, "it copies %" PRId64 " bytes of '%s' to %" PRId64 " of '%s'",
                   region_bytes(from), from->buffer->name, region_bytes(to), to->buffer->name);
    guard_hazards(task, from, false);
    guard_hazards(task, to, true);
    if (alu_needs_values(task))
        region_copy(to, from);
    LongOperation operation = long_operation_begin(task);
    long_operation_add(&operation, from, 1, false);
    long_operation_add(&operation, to, 1, true);
    long_operation_run(&operation);
}

void ts_copy(ts_task *task, ts_view to, ts_view from) {
    Region target = guard_view(task, &to, true), source = guard_view(task, &from, false);
    bool converts = !number_types_match(to.buffer->type, from.buffer->type);
    bool reaches_ddr = to.buffer->at.memory == MEMORY_DDR || from.buffer->at.memory == MEMORY_DDR;
    if (!converts && reaches_ddr && task->machine->dma.threads)
        ts_dma_wait(task, ts_dma_start(task, to, from));
    else if (!converts && !to.buffer->is_float32)
        move_bytes(task, &target, &source);
    else
        TS_APPLY(task, view_words(&from), TS_MOVE, ts_in(to), ts_in(from));
}

static void expect_room(ts_task *task, const ts_channel *channel, int64_t words) {
    if (words < 1 || words > channel->def.token_words)
        task_fault(&task->core,
                   "a block of %" PRId64 " words on '%s', whose token_words is %" PRId64, words,
                   channel->def.name, channel->def.token_words);
}

void ts_send_block(ts_task *task, ts_channel *channel, ts_view block) {
    channel_expect_end(task, channel, true);
    guard_view(task, &block, false);
    int64_t words = view_words(&block);
    expect_room(task, channel, words);
    if (!channel->is_ring) {
        TS_APPLY(task, words, TS_MOVE, ts_to(channel), ts_in(block));
        return;
    }
    ring_flush(&channel->ring);
    ts_copy(task, ring_claim(&channel->ring, words), block);
    ring_publish(&channel->ring, words);
}

ts_view ts_receive_block(ts_task *task, ts_channel *channel, int64_t rows, int64_t columns,
                         ts_channel *next) {
    channel_expect_end(task, channel, false);
    ts_view block = ts_matrix(channel->landing, 0, rows, columns, columns);
    int64_t words = view_words(&block);
    expect_room(task, channel, words);
    if (!channel->is_ring) {
        TS_APPLY(task, words, TS_MOVE, ts_in(block), ts_pass(channel, next));
        return block;
    }
    if (channel->ring.words_read != channel->ring.words_held)
        task_fault(&task->core, "it receives a block on '%s' in the middle of a token",
                   channel->def.name);
    ts_view token = ring_receive(&channel->ring);
    if (token.count[0] != words)
        task_fault(&task->core, "it expects %" PRId64 " words on '%s', but the token has %" PRId64,
                   words, channel->def.name, token.count[0]);
    if (next)
        ts_send_block(task, next, token);
    return ts_matrix(token.buffer, token.offset, rows, columns, columns);
}
