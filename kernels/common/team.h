// The PEs that run some strip loops together, and the rooms in scratchpad that their strips take in
// turn.
#pragma once

#include "models/include/tilesim_strips.h"

enum { TEAM_MAX_BUFFERS = 2 };

typedef struct {
    ts_buffer *inputs[TS_MAX_STRIP_INPUTS][TEAM_MAX_BUFFERS];
    ts_buffer *outputs[TEAM_MAX_BUFFERS];
    ts_buffer *sums; // or NULL
} TeamRooms;

struct ts_team {
    ts_team_def def;
    int64_t size;
    ts_task **tasks;
    ts_barrier *barrier; // NULL for one PE
    TeamRooms *rooms;    // of each loop
};
