// Gives each item of data a home: the one cluster whose memory holds it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Storage {
    int items, clusters;
    const int64_t *bytes; // of each item
    int64_t capacity;     // of each memory
    // If set, it replaces `capacity`. In `homes`, the items that have no home yet are -1.
    bool (*has_room)(const struct Storage *storage, const int *homes, int item, int cluster);
} Storage;

// Each item goes to the cluster that uses it most and has room; among equals, to the emptiest.
// `uses` has a row of clusters for each item. The most used choose first, or if that leaves one
// with no room, the largest. Returns false if there is still none.
bool homes_where_used(const Storage *storage, const double *uses, int *homes);
// The same, for items that each want the cluster in `homes`, or any if that is -1.
bool homes_as_wished(const Storage *storage, int *homes);

int64_t homes_bytes_in(const Storage *storage, const int *homes, int cluster);
int64_t homes_fullest(const Storage *storage, const int *homes);
