// The numbers that compiled code passes to the device. Both C and OpenCL C read this file.
#pragma once

enum {
    QUERY_GLOBAL_ID,
    QUERY_LOCAL_ID,
    QUERY_GROUP_ID,
    QUERY_GLOBAL_SIZE,
    QUERY_LOCAL_SIZE,
    QUERY_GROUPS,
    QUERY_OFFSET,
    QUERY_DIMENSIONS,
    QUERY_COUNT,
};

// The places that every item of a group must reach.
enum { SYNC_END, SYNC_BARRIER, SYNC_COPY, SYNC_WAIT };

enum {
    ATOMIC_ADD,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_SIGNED_MIN,
    ATOMIC_SIGNED_MAX,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
};

// In place of an event, for a fence.
enum { EVERY_EVENT = -1 };

enum {
    SITE_WRITES = 1,
    SITE_VOLATILE = 2,
    SITE_WAITS = 4, // the load pays its latency, which later ones of its block may share
};
