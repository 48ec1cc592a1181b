// The scratchpad that a fused group needs: rooms for its largest strips, and its line buffers.
#pragma once

#include "study/experiment/fusion/strip_table.h"

enum { MOST_ROOM_COPIES = 2 };

// What a stage may have, in each cluster of its loop.
enum {
    ROOM_INPUTS, // for those that DMA brings
    ROOM_OUTPUT = ROOM_INPUTS + TS_MAX_STRIP_INPUTS,
    // Unless the kernel is for a team, each PE has the rest to itself.
    ROOM_SCRATCH,
    ROOM_SUMS = ROOM_SCRATCH + TS_MAX_STRIP_SCRATCH,
    ROOM_SPARE_INPUT, // these two are for a kernel that may spoil its input
    ROOM_SPARE_OUTPUT,
    ROOM_KINDS
};

typedef struct {
    const char *name;
    ts_number_type type;
    int64_t numbers;
    int64_t copies; // 0 if there is no such room
} RoomSize;

// It has a copy for each round that can be under way, in equal slabs in its last reader's clusters.
typedef struct {
    int64_t numbers; // of the largest round
    int64_t copies;  // 0 if there is none
    Clusters home;
    int64_t slab_bytes;
} LineBufferSize;

typedef struct {
    RoomSize rooms[ROOM_KINDS];
    LineBufferSize line_buffer;
} StageRooms;

StageRooms rooms_of(const StripTable *table, int place);

typedef struct {
    int64_t bytes, line_buffer_bytes; // in the fullest cluster; the first includes the second
    int largest;                      // the place of the stage that needs the most
} Footprint;

Footprint rooms_footprint(const StripTable *table);

// How a strip's region lies in the room of an input that DMA brings, or of an output.
ts_patch room_for_input(const StripTable *table, int place, int input, int64_t strip,
                        ts_buffer *room);
Holding room_for_output(const StripTable *table, int place, int64_t strip, ts_buffer *room);
// The same for a round, in a line buffer.
Holding room_for_round(const StripTable *table, int place, int64_t round, ts_buffer *line_buffer);

// Whether DMA brings that input of the stage's loop.
bool room_is_fetched(const StripTable *table, int place, int input);
