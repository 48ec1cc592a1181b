// A channel as a ring of tokens in the receiver's scratchpad. A sender in another cluster fills a
// ring of its own, from which DMA takes each token over the NoC.
#pragma once

#include "models/parts/dma.h"
#include "models/pe/scalar.h"

typedef struct {
    Fifo *fifo; // each of its tokens holds the number of words in one of the ring's
    ts_task *sender, *receiver;
    int64_t token_words;
    // One more than the fifo's depth, so that the receiver can go on using its last token in place.
    int64_t places;
    int64_t writing, reading; // the places of the last token claimed, and of the last received
    FifoSlot *claimed;
    ts_buffer *inbox, *outbox; // the same buffer within a cluster
    struct Shipment *shipments;
    int64_t words_written, words_read, words_held;
} Ring;

bool ring_open(Ring *ring, FifoEnds *ends, const ts_channel_def *def, GError **error);
// Gives its scratchpad back.
void ring_close(Ring *ring);
void ring_clear(Ring *ring);

// Waits for a free slot, and returns its first `words`. The sender fills them, and then publishes.
ts_view ring_claim(Ring *ring, int64_t words);
void ring_publish(Ring *ring, int64_t words);
// Waits for a token, and returns its words.
ts_view ring_receive(Ring *ring);

void ring_send_word(Ring *ring, Scalar word);
Scalar ring_receive_word(Ring *ring);
// Publishes a token that single words have only partly filled.
void ring_flush(Ring *ring);
