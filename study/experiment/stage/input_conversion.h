// Where a fused stage reads another's output in a type of its own, or real numbers as complex ones,
// each strip is converted on the way, as if by one more stage.
#pragma once

#include "study/experiment/stage/files.h"

typedef struct InputConversion {
    ts_fusion fusion;  // from `written` to the input
    ts_buffer written; // stands for the other stage's output
    Layout *from, *to;
    bool is_strict;
    Losses losses; // for the user's message; no task reads them
} InputConversion;

// For an input of a built plan that comes from another stage. NULL if it needs none, or can have
// none strip by strip. It lasts as long as the plan.
InputConversion *input_conversion_new(ts_plan *plan, const StageFile *file);
// Whether the input takes the other stage's bytes as they are.
bool input_keeps_type(const StageFile *file);
