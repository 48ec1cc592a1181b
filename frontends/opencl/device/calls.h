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
    ATOMIC_NAND,
};

// In place of an event, for a fence.
enum { EVERY_EVENT = -1 };

enum {
    SITE_WRITES = 1,
    SITE_VOLATILE = 2,
    SITE_WAITS = 4,      // the load pays its latency, which later ones of its block may share
    SITE_IN_LIBRARY = 8, // its line is not the user's
};

// What a thread waits for. The first three have a holder.
enum {
    WAIT_MUTEX,
    WAIT_CRITICAL,
    WAIT_LOCK,
    WAIT_READ_WRITE_LOCK,
    WAIT_CONDITION,
    WAIT_SEMAPHORE,
    WAIT_ONCE,
    WAIT_TURN,
    WAIT_BARRIER,
    WAIT_OPENMP_BARRIER,
    WAIT_END_OF_REGION,
    WAIT_JOIN,
};

// Of a cluster, and of one parallel region.
enum { MOST_THREADS = 1024, MOST_FORKED_THREADS = 256 };
