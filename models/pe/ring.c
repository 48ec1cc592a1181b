#include "models/pe/ring.h"

#include "models/pe/sweep.h"
#include "sim/arithmetic.h"

typedef struct Shipment {
    DmaJob job;
    Ring *ring;
    bool has_landed;
} Shipment;

bool ring_open(Ring *ring, Fifo *fifo, const ts_channel_def *def, GError **error) {
    int64_t tokens = def->tokens ? def->tokens : def->token_words > 1 ? 2 : 16;
    *ring = (Ring){.fifo = fifo,
                   .sender = def->from,
                   .receiver = def->to,
                   .token_words = MAX(def->token_words, 1),
                   .slots = tokens + 1};
    const ScratchpadSpec *pad = &def->from->machine->scratchpad;
    bool is_local = def->from->cluster == def->to->cluster;
    fifo_init(fifo, def->name, &def->from->core, &def->to->core, tokens,
              is_local ? pad->latency_cycles : pad->remote_latency_cycles);
    int64_t words = multiply_capped(ring->slots, ring->token_words);
    ring->outbox = ring->inbox = buffer_new(def->name, words, &def->to->core);
    if (!pe_house_buffer(def->to, ring->inbox, error))
        return false;
    if (is_local)
        return true;
    ring->outbox = buffer_new(def->name, words, &def->from->core);
    ring->shipments = g_new0(Shipment, (size_t)ring->slots);
    return pe_house_buffer(def->from, ring->outbox, error);
}

void ring_close(Ring *ring) {
    pe_evict_buffer(ring->sender->chip, ring->inbox);
    if (ring->outbox != ring->inbox)
        pe_evict_buffer(ring->sender->chip, ring->outbox);
}

void ring_clear(Ring *ring) {
    if (ring->outbox != ring->inbox)
        buffer_free(ring->outbox);
    g_clear_pointer(&ring->inbox, buffer_free);
    g_free(ring->shipments);
}

static int64_t slot_of(const Ring *ring, uint64_t token) {
    return (int64_t)token % ring->slots;
}

static ts_view token_in(const Ring *ring, ts_buffer *box, uint64_t token, int64_t words) {
    return ts_range(box, slot_of(ring, token) * ring->token_words, words);
}

ts_view ring_claim(Ring *ring, int64_t words) {
    fifo_claim(ring->fifo);
    return token_in(ring, ring->outbox, ring->fifo->claimed - 1, words);
}

// DMA threads can overtake each other, but tokens are handed over in order.
static void landed(DmaJob *job) {
    Shipment *shipment = CONTAINER_OF(job, Shipment, job);
    Ring *ring = shipment->ring;
    shipment->has_landed = true;
    while ((shipment = &ring->shipments[slot_of(ring, ring->fifo->delivered)])->has_landed) {
        shipment->has_landed = false;
        int64_t words = shipment->job.to.run_bytes / WORD_BYTES;
        fifo_deliver(ring->fifo, (float)words, engine_now(ring->sender->core.engine) + 1);
    }
}

void ring_publish(Ring *ring, int64_t words) {
    ts_task *sender = ring->sender;
    if (!ring->shipments) {
        fifo_deliver(ring->fifo, (float)words,
                     sender->core.now + sender->machine->scratchpad.latency_cycles);
        return;
    }
    uint64_t token = ring->fifo->claimed - 1;
    ts_view to = token_in(ring, ring->inbox, token, words);
    ts_view from = token_in(ring, ring->outbox, token, words);
    Shipment *shipment = &ring->shipments[slot_of(ring, token)];
    shipment->ring = ring;
    shipment->job =
        (DmaJob){.to = region_of_view(&to), .from = region_of_view(&from), .landed = landed};
    dma_issue(sender->chip, sender->cluster, &sender->core, &shipment->job);
}

ts_view ring_receive(Ring *ring) {
    int64_t words = (int64_t)fifo_receive(ring->fifo);
    return token_in(ring, ring->inbox, ring->fifo->received - 1, words);
}

// Single words pay for the scratchpad a token at a time.
static void pay_for(ts_task *task, ts_view token, bool writes) {
    Region region = region_of_view(&token);
    Sweep sweep = sweep_begin(task);
    sweep_add(&sweep, &region, 1, writes);
    sweep_run(&sweep, 0);
}

void ring_flush(Ring *ring) {
    int64_t words = ring->words_written;
    if (!words)
        return;
    ring->words_written = 0;
    pay_for(ring->sender, token_in(ring, ring->outbox, ring->fifo->claimed - 1, words), true);
    ring_publish(ring, words);
}

void ring_send_word(Ring *ring, float word) {
    if (!ring->words_written)
        fifo_claim(ring->fifo);
    int64_t first = slot_of(ring, ring->fifo->claimed - 1) * ring->token_words;
    ring->outbox->words[first + ring->words_written++] = word;
    if (ring->words_written == ring->token_words)
        ring_flush(ring);
}

float ring_receive_word(Ring *ring) {
    while (ring->words_read == ring->words_held) {
        ts_view token = ring_receive(ring);
        pay_for(ring->receiver, token, false);
        ring->words_read = token.offset;
        ring->words_held = token.offset + token.count[0];
    }
    return ring->inbox->words[ring->words_read++];
}
