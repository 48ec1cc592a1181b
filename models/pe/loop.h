// A stream's steps, checked and broken down into the actions that each element takes in order.
#pragma once

#include "models/pe/channel.h"
#include "models/pe/walk.h"

typedef enum { ACTION_RECEIVE, ACTION_SEND, ACTION_LOAD, ACTION_STORE, ACTION_COMPUTE } ActionKind;

// Words live in the loop's cells: one for each register, constant and intermediate value.
typedef struct {
    ActionKind kind;
    ts_op op;
    int cell;        // written, or sent or stored
    int operands[3]; // the cells that it computes from
    Cycle compute_cycles, memory_cycles;
    ts_channel *channel;
    struct Access *access;
} Action;

typedef struct Access {
    Walk walk;
    Region region;
    bool writes;
} Access;

typedef struct {
    ts_word *variable;
    int cell;
    bool is_written, is_read_first;
} Register;

typedef struct Loop {
    int64_t left; // elements, the present one included
    int next;     // the present element's next action
    int action_count, cell_count, access_count, register_count;
    Action *actions;
    float *cells;
    Access *accesses;
    Register *registers;
    int step_capacity;
    // Of one element.
    Cycle compute_cycles, memory_cycles;
    int64_t operations;
    Cycle latency; // of the slowest memory that it reads
    bool has_channels, has_ddr;
    bool is_direct; // it touches only direct routes and the tile's own memory
} Loop;

// Builds the task's loop, with its registers read in. Faults if a step is malformed.
Loop *loop_build(ts_task *task, int64_t count, const ts_step *steps, int step_count);
// Writes the registers back.
void loop_finish(const Loop *loop);
void loop_free(Loop *loop);

// Whether no element depends on an earlier one, through a register or through memory.
bool loop_is_parallel(const Loop *loop);
