// All that the loop and the cost of a stream follow from, for one that keeps to its own cluster's
// scratchpad. Streams with equal keys differ only in their values, in which buffers they use, and
// in where they start within those, by whole rounds of the banks.
#pragma once

#include "models/pe/pe.h"

typedef struct {
    int64_t count; // of elements
    const ts_step *steps;
    int step_count;
} Stream;

typedef struct {
    int64_t length, hash;
    int64_t words[];
} StreamKey;

// With room for the key of any stream. Free it with g_free.
StreamKey *stream_key_new(void);
// False if the stream has a channel, reaches another memory, or is plainly malformed.
bool stream_key_write(StreamKey *key, const ts_task *task, const Stream *stream);

static inline size_t stream_key_bytes(const StreamKey *key) {
    return sizeof *key + (size_t)key->length * sizeof key->words[0];
}

// For a GHashTable.
guint stream_key_hash(const void *key);
gboolean stream_keys_are_equal(const void *a, const void *b);
