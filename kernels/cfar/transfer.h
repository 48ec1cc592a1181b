// How the stream mappings move consecutive words: one at a time on a wire, and in blocks on a ring.
#pragma once

#include "models/include/tilesim_strips.h"

// 0 where channels are wires. A cluster's rings take at most a quarter of its scratchpad.
static inline int64_t cfar_token_words(ts_plan *plan, int64_t rings) {
    enum { MOST = 512, TOKENS = 2, SHARE = 4 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t room = ts_larger(machine->scratchpad_words / SHARE / TOKENS / rings, 1);
    int64_t words = ts_smaller(ts_smaller(ts_integer(plan, "problem.n"), MOST), room);
    return machine->has_dma ? words : 0;
}

static inline ts_view cfar_token(ts_view range, int64_t token_words, int64_t index) {
    ts_span piece = ts_piece(range.count[0], token_words, index);
    return ts_range(range.buffer, range.offset + piece.first, piece.count);
}

static inline void cfar_send(ts_task *task, ts_channel *channel, int64_t token_words,
                             ts_view range) {
    if (!token_words)
        TS_APPLY(task, range.count[0], TS_MOVE, ts_to(channel), ts_in(range));
    for (int64_t i = 0; token_words && i * token_words < range.count[0]; i++)
        ts_send_block(task, channel, cfar_token(range, token_words, i));
}

static inline void cfar_receive(ts_task *task, ts_channel *channel, int64_t token_words,
                                ts_view range) {
    if (!token_words)
        TS_APPLY(task, range.count[0], TS_MOVE, ts_in(range), ts_from(channel));
    for (int64_t i = 0; token_words && i * token_words < range.count[0]; i++) {
        ts_view token = cfar_token(range, token_words, i);
        ts_copy(task, token, ts_receive_block(task, channel, 1, token.count[0], NULL));
    }
}

static inline ts_view cfar_patch_row(ts_patch patch, int64_t row) {
    return ts_range(patch.buffer, patch.offset + row * patch.pitch, patch.columns * patch.parts);
}

static inline void cfar_send_rows(ts_task *task, ts_channel *channel, int64_t token_words,
                                  ts_patch patch) {
    for (int64_t row = 0; row < patch.rows; row++)
        cfar_send(task, channel, token_words, cfar_patch_row(patch, row));
}

static inline void cfar_receive_rows(ts_task *task, ts_channel *channel, int64_t token_words,
                                     ts_patch patch) {
    for (int64_t row = 0; row < patch.rows; row++)
        cfar_receive(task, channel, token_words, cfar_patch_row(patch, row));
}
