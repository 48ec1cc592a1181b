// The values that a sweep gives one key: a list, a range, or a rule that follows another key.
#pragma once

#include "sim/config/node.h"

#include <stdint.h>

typedef struct {
    const Node *node;   // as it was written
    const Node *leader; // the name of the key that it follows, or NULL
    int64_t count;      // it may be far past any limit
    double from, times, plus;
    bool rounds, is_time;
} Series;

// Whether the node gives values. Any other map is a group of keys.
bool series_is_written_by(const Node *node);
// The node must outlive the series.
bool series_read(Series *series, const Node *node, const char *key, GError **error);

Node *series_at(const Series *series, int64_t index);
// The value that goes with the leader's.
Node *series_follow(const Series *series, const Node *leading, GError **error);

// A number, a size such as 4 MiB in bytes, or a time such as 1 ms in seconds.
bool quantity_parse(const char *text, double *number, bool *is_time);
