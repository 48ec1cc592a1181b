// The inside of a schedule.
#pragma once

#include "study/experiment/pipeline/pacer.h"
#include "study/experiment/pipeline/shares.h"

// A group's present frame, or its last.
typedef struct {
    Group *group;
    int64_t number;       // of the frame that it runs, or will run next
    Launch *launch;       // NULL between frames
    Launch *last_launch;  // of its kernels, which is kept for the report
    Launch *last_listing; // likewise, since the run may end with it
    // What the launch is, unless it is the kernels': a conversion, or one of a stage's lists.
    Conversion *conversion;
    Stage *lister;
    Argument *list;
    int conversions_done, lists_done;
    Cycle start;
    DramTick row_wait_ticks; // of DDR, before the launch
    CriticalPath path;       // that led to its start and, once it has ended, through it
} GroupFrame;

typedef struct Schedule {
    Pipeline *pipeline;
    Runtime *runtime;
    Pacer *pacer;
    struct FrameHistory *history;
    int64_t frames_ended;
    const Stage *last_stage; // to end, if any has; with
    Cycle last_end;          // its cycle, and
    CriticalPath last_path;  // the path through it
    bool has_failed;         // between launches, with an error that names its stage
    GroupFrame groups[];
} Schedule;
