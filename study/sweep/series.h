// The values that a sweep gives one key: a list, a range, or a rule that follows another key.
#pragma once

#include "sim/config/node.h"
#include "sim/config/quantity.h"

#include <stdint.h>

typedef struct {
    const Node *node;   // as it was written
    const Node *leader; // the name of the key that it follows, or NULL
    int64_t count;      // it may be far past any limit
    Quantity from, times, plus;
    bool rounds;
} Series;

// Whether the node gives values. Any other map is a group of keys.
bool series_is_written_by(const Node *node);
// The node must outlive the series.
bool series_read(Series *series, const Node *node, const char *key, GError **error);

Node *series_at(const Series *series, int64_t index);
// The value that goes with the leader's.
Node *series_follow(const Series *series, const Node *leading, GError **error);

// A swept value as a number to sort or plot. A unit is turned into that of the keys which take it:
// bytes, seconds, MHz, pJ or mW. A rate is in GB/s.
bool series_number(const char *text, double *number);
// "s" or "GB/s" for a time or a rate, whose key's name may give another unit. Otherwise NULL.
const char *series_physical_unit(const char *text);
