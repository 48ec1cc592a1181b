// The PEs that run some strip loops together, and the rooms in scratchpad that their strips take in
// turn.
#pragma once

#include "models/include/tilesim_strips.h"

enum { TEAM_MAX_BUFFERS = 2 };

typedef struct {
    ts_buffer *inputs[TS_MAX_STRIP_INPUTS][TEAM_MAX_BUFFERS];
    ts_buffer *outputs[TEAM_MAX_BUFFERS];
    ts_buffer *sums; // or NULL
    ts_buffer *scratch[TS_MAX_STRIP_SCRATCH];
} TeamRooms;

struct ts_team {
    ts_team_def def;
    int64_t size;
    ts_task **tasks;
    ts_barrier *barrier; // NULL for one PE
    TeamRooms *rooms;    // of each loop
};

// ts_run_strips_in_place, with the loop's scratch.
void strips_run_in_place(ts_task *task, const ts_strip_loop *loop, ts_buffer *const *scratch);

// Refuses a loop that could not run.
void team_expect_sound(ts_plan *plan, const ts_strip_loop *loop);
// Makes the loop's scratch, for the largest of its strips.
void team_add_scratch(ts_plan *plan, ts_task *owner, const ts_strip_loop *loop,
                      ts_buffer **scratch);
