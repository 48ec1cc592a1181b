#include "models/pe/ring.h"

#include "models/pe/long_operation.h"
#include "sim/arithmetic.h"

typedef struct Shipment {
    DmaJob job;
    Ring *ring;
    FifoSlot *slot;
} Shipment;

bool ring_open(Ring *ring, FifoEnds *ends, const ts_channel_def *def, GError **error) {
    int64_t tokens = def->tokens ? def->tokens : def->token_words > 1 ? 2 : 16;
    *ring = (Ring){.sender = def->from,
                   .receiver = def->to,
                   .token_words = MAX(def->token_words, 1),
                   .places = tokens + 1};
    const ScratchpadSpec *pad = &def->from->machine->scratchpad;
    bool is_local = def->from->cluster == def->to->cluster;
    *ends = fifo_ends(def->name, &def->from->core, &def->to->core, tokens);
    ring->fifo = fifo_new(ends, is_local ? pad->latency_cycles : pad->remote_latency_cycles,
                          def->from->arena);
    NumberType type = buffer_number_type(def->type);
    int64_t words = multiply_capped(ring->places, ring->token_words);
    ring->outbox = ring->inbox = buffer_new(def->name, type, words, &def->to->core);
    if (!pe_allocate_buffer(def->to, ring->inbox, error))
        return false;
    if (is_local)
        return true;
    ring->outbox = buffer_new(def->name, type, words, &def->from->core);
    ring->shipments = g_new0(Shipment, (size_t)ring->places);
    return pe_allocate_buffer(def->from, ring->outbox, error);
}

void ring_close(Ring *ring) {
    pe_release_buffer(ring->sender->chip, ring->inbox);
    if (ring->outbox != ring->inbox)
        pe_release_buffer(ring->sender->chip, ring->outbox);
}

void ring_clear(Ring *ring) {
    if (ring->outbox != ring->inbox)
        buffer_free(ring->outbox);
    g_clear_pointer(&ring->inbox, buffer_free);
    g_free(ring->shipments);
}

static ts_view token_in(const Ring *ring, ts_buffer *box, int64_t place, int64_t words) {
    return ts_range(box, place * ring->token_words, words);
}

static int64_t after(const Ring *ring, int64_t place) {
    return place + 1 < ring->places ? place + 1 : 0;
}

ts_view ring_claim(Ring *ring, int64_t words) {
    ring->claimed = fifo_claim(ring->fifo);
    ring->writing = after(ring, ring->writing);
    return token_in(ring, ring->outbox, ring->writing, words);
}

static void landed(DmaJob *job) {
    const Shipment *shipment = CONTAINER_OF(job, Shipment, job);
    const Ring *ring = shipment->ring;
    int64_t words = job->to.run_bytes / ring->inbox->type.bytes;
    fifo_deliver(ring->fifo, shipment->slot, (float)words,
                 engine_now(ring->sender->core.engine) + 1);
}

void ring_publish(Ring *ring, int64_t words) {
    ts_task *sender = ring->sender;
    task_show_token(&sender->core, &ring->receiver->core, words * ring->inbox->type.bytes);
    if (!ring->shipments) {
        fifo_deliver(ring->fifo, ring->claimed, (float)words,
                     sender->core.now + sender->machine->scratchpad.latency_cycles);
        return;
    }
    ts_view to = token_in(ring, ring->inbox, ring->writing, words);
    ts_view from = token_in(ring, ring->outbox, ring->writing, words);
    Shipment *shipment = &ring->shipments[ring->writing];
    shipment->ring = ring;
    shipment->slot = ring->claimed;
    shipment->job =
        (DmaJob){.to = region_of_view(&to), .from = region_of_view(&from), .landed = landed};
    sender->traffic.remote_bytes += words * ring->inbox->type.bytes;
    dma_issue(sender->chip, sender->cluster, &sender->core, &shipment->job);
}

ts_view ring_receive(Ring *ring) {
    int64_t words = (int64_t)fifo_receive(ring->fifo);
    ring->reading = after(ring, ring->reading);
    return token_in(ring, ring->inbox, ring->reading, words);
}

// Single words pay for the scratchpad a token at a time.
static void pay_for(ts_task *task, ts_view token, bool writes) {
    Region region = region_of_view(&token);
    // The words may be a stream's, whose flows go on afterwards.
    struct Flow *flows = g_steal_pointer(&task->path.flows);
    LongOperation operation = long_operation_begin(task);
    long_operation_add(&operation, &region, 1, writes);
    long_operation_run(&operation);
    task->path.flows = flows;
}

void ring_flush(Ring *ring) {
    int64_t words = ring->words_written;
    if (!words)
        return;
    ring->words_written = 0;
    pay_for(ring->sender, token_in(ring, ring->outbox, ring->writing, words), true);
    ring_publish(ring, words);
}

void ring_send_word(Ring *ring, Scalar word) {
    if (!ring->words_written)
        ring_claim(ring, 0);
    int64_t first = ring->writing * ring->token_words;
    scalar_store(ring->sender, ring->outbox, first + ring->words_written++, word);
    if (ring->words_written == ring->token_words)
        ring_flush(ring);
}

Scalar ring_receive_word(Ring *ring) {
    while (ring->words_read == ring->words_held) {
        ts_view token = ring_receive(ring);
        pay_for(ring->receiver, token, false);
        ring->words_read = token.offset;
        ring->words_held = token.offset + token.count[0];
    }
    return scalar_load(ring->receiver, ring->inbox, ring->words_read++);
}
