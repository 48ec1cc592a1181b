// Every frame has the same inputs, so a pipeline soon settles: at the start of some frame, the
// whole state is as it was a period of one or more frames before. Further periods are then not
// simulated. Their counts and their time are added, and the run carries on with its last frames.
#pragma once

#include "study/experiment/pipeline/schedule_state.h"

typedef struct FrameHistory FrameHistory;

FrameHistory *frame_history_new(void);
void frame_history_free(FrameHistory *history);

// Once a frame has started, with all the groups that can. It may leave the schedule fewer frames.
void frames_jump_if_repeating(FrameHistory *history, Schedule *schedule);
