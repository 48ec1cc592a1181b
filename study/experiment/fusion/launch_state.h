// What the tasks of a fused group's launch share: its line buffers, and each cluster's rooms.
#pragma once

#include "kernels/common/strip_fetch.h"
#include "study/experiment/fusion/rooms.h"

// One round of a line buffer.
typedef struct {
    bool is_needed; // by a later loop
    ts_buffer buffer;
    BufferOrder order;
    EventCount written_bytes, strips_read;
} RoundBuffer;

// What a stage has done in one launch of its group.
typedef struct {
    LaunchResults counters; // with no critical path
    Cycle start, end;
} StageWork;

// What all teams share. Its arrays are by place in the chain.
typedef struct {
    const StripTable *table;
    RoundBuffer *line_buffers[MAX_STAGES]; // by round; NULL if there is none
    StageWork work[MAX_STAGES];
} FusedLaunch;

// A cluster's rooms for one stage, and how far it has got with them.
typedef struct {
    ts_buffer **rooms[ROOM_KINDS]; // the copies of each
    int64_t output_copies;
    // The leader changes the rest. What is there twice is for a step and for the next.
    int64_t fetches[TS_MAX_STRIP_INPUTS];
    Fetch last_fetches[TS_MAX_STRIP_INPUTS];
    ts_buffer *inputs[MOST_ROOM_COPIES][TS_MAX_STRIP_INPUTS];
    ts_dma gets[MOST_ROOM_COPIES][TS_MAX_STRIP_INPUTS];
    int64_t strips_done;
    ts_buffer *output; // of the present step
    struct {
        ts_dma to_line_buffer, to_tensor;
    } puts[MOST_ROOM_COPIES];
} TeamStage;

typedef struct {
    FusedLaunch *launch;
    GArray *steps; // of FusedStep
    int64_t size;
    ts_barrier *barrier; // NULL for one PE
    TeamStage *stages;   // by place; those of other clusters' loops have no rooms
} FusedTeam;

typedef struct {
    FusedTeam *team;
    int64_t index; // the first is the leader, which does the transfers
} FusedMember;
