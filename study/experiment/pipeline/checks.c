#include "study/experiment/pipeline/checks.h"

#include "models/plan/check.h"

static const Argument *output_of(const Handover *handover) {
    return arguments_find(handover->producer->plan, handover->output);
}

// The first that the stage reads with NaN or infinity in it, or NULL.
static const Handover *spoilt_input(const Pipeline *pipeline, const Stage *stage) {
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (handover_is_read_by(handover, stage) &&
            argument_first_non_finite(output_of(handover)) >= 0)
            return handover;
    }
    return NULL;
}

// A reference that is given NaN may well agree with its kernel: no cell of a CFAR exceeds a NaN
// threshold. So that counts against the stage where the NaN began. Stages with no reference may
// pass such values among themselves.
static void blame_non_finite(const Pipeline *pipeline, const Stage *checked) {
    const Handover *origin = NULL;
    for (const Handover *spoilt = spoilt_input(pipeline, checked); spoilt;
         spoilt = spoilt_input(pipeline, spoilt->producer))
        origin = spoilt;
    if (origin && !origin->producer->plan->check.wrong)
        plan_expect_finite(origin->producer->plan, output_of(origin));
}

bool checks_run(const Pipeline *pipeline, GError **error) {
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (pipeline_stage(pipeline, i)->plan->kernel->check)
            blame_non_finite(pipeline, pipeline_stage(pipeline, i));
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (!stage_check(pipeline_stage(pipeline, i), error))
            return pipeline_blame(pipeline, pipeline_stage(pipeline, i), error);
    return true;
}
