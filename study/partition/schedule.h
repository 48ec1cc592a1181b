// List-schedules a region whose operations have been given clusters.
//
// A value stays in the cluster that made it, and a user elsewhere needs a move. Between regions,
// the move falls in the one that is run less often: before the use, or after the definition.
#pragma once

#include "study/partition/program.h"

typedef uint8_t ClusterId;

typedef struct {
    int value; // the operation that made it
    int to, start;
} Move;

typedef struct {
    int cycles;
    int starts[MOST_REGION_OPERATIONS];
    Move *moves;
    int move_count;
    int64_t finish_sum; // over the operations: smaller if the schedule has more room
} RegionSchedule;

typedef struct Scheduler Scheduler;

Scheduler *scheduler_new(const Program *program, const Target *target);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

// `clusters` has an entry for each operation of the program. The result lasts until the next call.
const RegionSchedule *schedule_region(Scheduler *scheduler, int region, const ClusterId *clusters);
// Quicker, and never shorter: the priorities are fixed, and know nothing of the moves.
const RegionSchedule *schedule_estimate(Scheduler *scheduler, int region,
                                        const ClusterId *clusters);

// The cycles from the operation's start to its region's end, with no moves and endless units.
int scheduler_height(const Scheduler *scheduler, int operation);
// How many operations have been scheduled so far: a measure of effort that no host changes.
int64_t scheduler_work(const Scheduler *scheduler);

// Whether a move from `value` to `user` would fall in the user's region, before it.
static inline bool is_moved_before_use(const Program *program, int value, int user) {
    const Operation *from = &program->operations[value], *to = &program->operations[user];
    return from->region < to->region || (from->region == to->region && to->opcode != OPCODE_JOIN);
}
