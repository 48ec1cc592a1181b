#include "study/experiment/pipeline/accuracy.h"

#include "models/plan/types.h"

bool accuracy_has_narrow_types(const Pipeline *pipeline) {
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (types_are_narrow(pipeline_stage(pipeline, i)->plan))
            return true;
    return false;
}

static void compare_output(Powers *powers, const Argument *output, const Argument *reference) {
    const char *data = output->buffer->data, *reference_data = reference->buffer->data;
    for (int64_t i = 0, count = shape_words(&output->shape); i < count; i++)
        powers_add(powers, (double)layout_load(output->layout, data, i),
                   (double)layout_load(reference->layout, reference_data, i));
}

void accuracy_compare(const Pipeline *pipeline, const Pipeline *in_float32) {
    for (guint i = 0; i < pipeline->stages->len; i++) {
        Stage *stage = pipeline_stage(pipeline, i);
        for (guint j = 0; j < stage->plan->arguments->len; j++) {
            const Argument *output = argument_at(stage->plan, j);
            if (output->is_output && output->buffer && !argument_is_list(output))
                compare_output(&stage->tally.chain, output,
                               argument_at(pipeline_stage(in_float32, i)->plan, j));
        }
    }
}
