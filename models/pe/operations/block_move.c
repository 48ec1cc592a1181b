// Moves whole blocks, between memories and over channels, in the way that the machine does it.
#include "models/pe/channel.h"
#include "models/pe/guard.h"

#include <inttypes.h>

void ts_copy(ts_task *task, ts_view to, ts_view from) {
    guard_view(task, &to, true);
    guard_view(task, &from, false);
    if (task->machine->dma.threads &&
        (to.buffer->at.memory == MEMORY_DDR || from.buffer->at.memory == MEMORY_DDR))
        ts_dma_wait(task, ts_dma_start(task, to, from));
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
