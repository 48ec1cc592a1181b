// When frames come, and how long each has taken.
//
// With no `period` and no `rate`, a frame is there as soon as a stage can take it. Otherwise frames
// are released at fixed intervals, and the sensors then fill their inputs.
#pragma once

#include "study/experiment/pipeline/frame_span.h"
#include "study/experiment/pipeline/pipeline.h"

typedef struct {
    Cycle first_latency, longest_latency;
    Cycle first_end, last_end;
    int64_t backlog; // the most frames that had arrived and not ended
} FrameTimes;

typedef struct Pacer Pacer;

// `wake` is called from an event, whenever a group may have become ready.
Pacer *pacer_new(const Pipeline *pipeline, Runtime *runtime, EndHandler wake, void *context,
                 GError **error);
void pacer_free(Pacer *pacer);

// Whether the group's next frame has been released, and as much of it has landed as the group must
// wait for.
bool pacer_lets_start(const Pacer *pacer, const Group *group, int64_t frame);
// Makes the DMA of a stage's present plan wait for the rows that have not landed.
void pacer_bind(const Pacer *pacer, const Stage *stage, int64_t frame);

// Each of these is called in the order of the frames. The first returns false if the frame has
// started already.
bool pacer_start_frame(Pacer *pacer, int64_t frame, Cycle start);
void pacer_end_frame(Pacer *pacer, Cycle end);
// For a run that has finished.
FrameTimes pacer_times(const Pacer *pacer);
// Of FrameSpan, in the engine's time: each frame that has been released or started.
const GArray *pacer_spans(const Pacer *pacer);
// That the slowest sensor takes for a frame, or 0.
double pacer_arrival_cycles(const Pacer *pacer);

// ---- Jumping over frames ----
//
// Frames keep their numbers, and the engine its clock. The run only has fewer frames to simulate.

typedef struct {
    int64_t frames;
    Cycle cycles;
} FramePeriod;

// That are to be simulated, and that have started.
int64_t pacer_frames(const Pacer *pacer);
int64_t pacer_frames_started(const Pacer *pacer);
void pacer_snapshot(const Pacer *pacer, Snapshot *snapshot);
// How often the period that has just ended fits into the frames that nothing has begun on. It is 0
// unless their releases keep to it.
int64_t pacer_periods_to_spare(const Pacer *pacer, FramePeriod period);
void pacer_skip(Pacer *pacer, FramePeriod period, int64_t periods);
