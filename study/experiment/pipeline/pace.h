// When frames come, and how long each has taken.
//
// With no `period` and no `rate`, a frame is there as soon as a stage can take it. Otherwise frames
// are released at fixed intervals, and the sensors then fill their inputs.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

typedef struct {
    Cycle first_latency, longest_latency;
    Cycle first_end, last_end;
    int64_t backlog; // the most frames that had arrived and not ended
} FrameTimes;

typedef struct Pace Pace;

// `wake` is called from an event, whenever a group may have become ready.
Pace *pace_new(const Pipeline *pipeline, Runtime *runtime, EndHandler wake, void *context,
               GError **error);
void pace_free(Pace *pace);

// Whether the group's next frame has been released, and as much of it has landed as the group must
// wait for.
bool pace_lets_start(const Pace *pace, const Group *group, int64_t frame);
// Makes the DMA of a stage's present plan wait for the rows that have not landed.
void pace_bind(const Pace *pace, const Stage *stage, int64_t frame);

// Each of these is called in the order of the frames. The first returns false if the frame has
// started already.
bool pace_start_frame(Pace *pace, int64_t frame, Cycle start);
void pace_end_frame(Pace *pace, Cycle end);
// For a run that has finished.
FrameTimes pace_times(const Pace *pace);
// That the slowest sensor takes for a frame, or 0.
double pace_arrival_cycles(const Pace *pace);
