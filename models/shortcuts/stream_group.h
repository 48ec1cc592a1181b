// Tasks that are all in long streams on direct routes, and whose channels lead only to each other.
#pragma once

#include "models/pe/loop.h"

// Shorter streams are not worth a group.
enum { GROUP_LEAST_ELEMENTS = 32 };

typedef struct {
    ts_task *task;
    int64_t pace; // its elements in a round, in which each channel takes in what it gives out
} Member;

typedef struct {
    GArray *members; // each sender before its receivers
    GPtrArray *channels;
    int64_t deepest, most_words; // of any channel: its room, and what it carries in a round
    const ts_task *latecomer;    // while it is gathered
} Group;

// The task's group. False, with nothing to clear, if a peer is not in a long stream yet, the
// channels form a cycle, or their rates do not balance.
bool group_gather(Group *group, ts_task *task);
void group_clear(Group *group);

static inline Member *member_at(const Group *group, guint index) {
    return &g_array_index(group->members, Member, index);
}
