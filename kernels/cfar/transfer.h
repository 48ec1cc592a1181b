// How the stream mappings move consecutive words: one at a time on a wire, and in blocks on a ring.
#pragma once

#include "models/include/tilesim.h"

// 0 where channels are wires.
static inline int64_t cfar_token_words(ts_plan *plan) {
    enum { MOST = 512 };
    return ts_machine_of(plan)->has_dma ? ts_smaller(ts_integer(plan, "problem.n"), MOST) : 0;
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
