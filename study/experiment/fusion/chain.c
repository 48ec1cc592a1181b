#include "study/experiment/fusion/chain.h"

#include <inttypes.h>

static bool is_dense_whole(ts_patch patch) {
    return patch.buffer && patch.offset == 0 && patch.step == patch.parts &&
           patch.pitch == patch.columns * patch.parts &&
           patch.rows * patch.pitch == ts_buffer_words(patch.buffer);
}

// NULL if the stage has several, or its loop does not write just that.
static const Argument *only_output(const Stage *stage) {
    const ts_plan *plan = stage->plan;
    ts_patch written = plan->offer.fusion->loop.output.whole;
    const Argument *only = NULL;
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = argument_at(plan, i);
        if (!argument->is_output || !argument->buffer)
            continue;
        if (argument->buffer != written.buffer)
            return NULL;
        only = argument;
    }
    return is_dense_whole(written) ? only : NULL;
}

// Why the stage cannot be in any group, or NULL.
static const char *obstacle_of(const Stage *stage) {
    const ts_plan *plan = stage->plan;
    const FusionOffer *offer = &plan->offer;
    if (plan->kernel->driver)
        return "OpenCL does not say which inputs a part of its output needs";
    if (!plan->share.has_dma || !plan->machine->scratchpad.banks)
        return "the machine has no DMA, or no scratchpad that PEs share";
    if (!offer->fusion && g_str_equal(plan->style, "stream"))
        return "it has the stream style, and only the blocked one has strips";
    if (!offer->fusion)
        return offer->obstacle ? offer->obstacle
                               : "its kernel does not say which inputs a part of its output needs";
    if (offer->tasks && offer->tasks != plan->tasks->len)
        return "its kernel has tasks beside its strip loop";
    return only_output(stage) ? NULL : "its strips are not just those of its one output";
}

// The place of the stage that hands the file over, or OUTSIDE.
static int source_of(const Chain *chain, const StageFile *file) {
    for (int place = 0; file->from && place < chain->count; place++) {
        const Stage *writer = chain->stages[place].stage;
        g_autofree char *name =
            g_strconcat(writer->name, ".", only_output(writer)->spec->name, NULL);
        if (g_str_equal(name, file->from))
            return place;
    }
    return OUTSIDE;
}

static bool expect_same_type(const Chain *chain, int source, const Stage *reader,
                             const StageFile *file, GError **error) {
    const Argument *output = only_output(chain->stages[source].stage), *input = file->argument;
    if (number_types_match(output->buffer->type, input->buffer->type) &&
        output->shape.is_complex == input->shape.is_complex)
        return true;
    return error_set(error, STATUS_BAD_INPUT, "stage '%s' reads %s as %s%s, but it is %s%s",
                     reader->name, file->from, input->shape.is_complex ? "complex " : "",
                     number_type_name(input->buffer->type),
                     output->shape.is_complex ? "complex " : "",
                     number_type_name(output->buffer->type));
}

static bool connect(Chain *chain, int source, const StageFile *file, GError **error) {
    ChainStage *reader = &chain->stages[chain->count];
    const ts_strip_input *inputs = chain_loop(chain, chain->count)->inputs;
    bool is_in_strips = false;
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
        ts_patch whole = inputs[i].whole;
        if (whole.buffer != file->argument->buffer)
            continue;
        if (whole.pitch < 0 || whole.step < 0)
            return error_set(error, STATUS_BAD_INPUT, "stage '%s' reads %s backwards",
                             reader->stage->name, file->from);
        reader->sources[i] = source;
        is_in_strips = true;
    }
    chain->stages[source].readers |= UINT64_C(1) << chain->count;
    return is_in_strips ||
           error_set(error, STATUS_BAD_INPUT, "stage '%s' does not read %s strip by strip",
                     reader->stage->name, file->from);
}

bool chain_add(Chain *chain, const Stage *stage, bool is_exported, GError **error) {
    const char *obstacle = obstacle_of(stage);
    if (obstacle)
        return error_set(error, STATUS_BAD_INPUT, "stage '%s' has no strips to fuse: %s",
                         stage->name, obstacle);
    ChainStage *added = &chain->stages[chain->count];
    *added = (ChainStage){stage, .is_exported = is_exported};
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
        added->sources[i] = OUTSIDE;
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        int source = source_of(chain, file);
        if (source != OUTSIDE && !(expect_same_type(chain, source, stage, file, error) &&
                                   connect(chain, source, file, error)))
            return false;
    }
    chain->count++;
    return true;
}

bool chain_expect_sound(const Chain *chain, GError **error) {
    for (int place = 0; place + 1 < chain->count; place++) {
        int readers = __builtin_popcountll(chain->stages[place].readers);
        if (readers == 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "no later stage of the group reads stage '%s', but all must lead to "
                             "the last, '%s'",
                             chain_name(chain, place), chain_name(chain, chain->count - 1));
        if (readers > 1 && chain_is_reshaped(chain, place))
            return error_set(error, STATUS_BAD_INPUT,
                             "the stages that read stage '%s' give its rows different lengths",
                             chain_name(chain, place));
    }
    return true;
}

bool chain_is_reshaped(const Chain *chain, int place) {
    for (int reader = place + 1; reader < chain->count; reader++)
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            if (chain->stages[reader].sources[i] == place &&
                !input_keeps_rows(chain_loop(chain, reader)->inputs[i].whole,
                                  chain_output(chain, place)))
                return true;
    return false;
}

bool chain_is_turned(const Chain *chain, int place) {
    for (int reader = place + 1; reader < chain->count; reader++)
        if (chain_fusion(chain, reader)->turns && chain->stages[reader].sources[0] == place)
            return true;
    return false;
}

Clusters chain_clusters(const Chain *chain) {
    Clusters all = clusters_of(chain->stages[0].stage);
    for (int place = 1; place < chain->count; place++)
        all = clusters_hull(all, clusters_of(chain->stages[place].stage));
    return all;
}
