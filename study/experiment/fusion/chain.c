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
        if (!argument->is_output || !argument->buffer || argument_is_list(argument))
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
    if (!offer->fusion && !offer->tasks && g_str_equal(plan->style, "stream"))
        return "it has the stream style, and only the blocked one has strips";
    if (!offer->fusion)
        return offer->obstacle ? offer->obstacle
                               : "its kernel does not say which inputs a part of its output needs";
    return only_output(stage) ? NULL : "its strips are not just those of its one output";
}

// The place of the stage that hands the file over, or OUTSIDE.
static int source_of(const Chain *chain, const StageFile *file) {
    for (int place = 0; file->from && place < chain->count; place++) {
        const Stage *writer = chain->stages[place].stage;
        if (chain->stages[place].converted)
            continue;
        g_autofree char *name =
            g_strconcat(writer->name, ".", only_output(writer)->spec->name, NULL);
        if (g_str_equal(name, file->from))
            return place;
    }
    return OUTSIDE;
}

static bool append(Chain *chain, ChainStage added, GError **error) {
    if (chain->count == MAX_STAGES)
        return error_set(error, STATUS_BAD_INPUT, "it has more than %d stages and conversions",
                         MAX_STAGES);
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
        added.sources[i] = OUTSIDE;
    chain->stages[chain->count++] = added;
    return true;
}

static void join(Chain *chain, int source, int input) {
    chain->stages[chain->count - 1].sources[input] = source;
    chain->stages[source].readers |= UINT64_C(1) << (chain->count - 1);
}

// The conversion then takes the place of the source.
static bool add_conversion(Chain *chain, int *source, const Stage *reader, const StageFile *file,
                           GError **error) {
    if (!file->conversion)
        return error_set(error, STATUS_BAD_INPUT,
                         "stage '%s' reads the %s of %s as %s, which takes a `convert` stage",
                         reader->name, number_type_name(file->from_type), file->from,
                         number_type_name(file->argument->buffer->type));
    if (!append(chain, (ChainStage){reader, .converted = file}, error))
        return false;
    join(chain, *source, 0);
    *source = chain->count - 1;
    return true;
}

// To the stage that was added last.
static bool connect(Chain *chain, int source, const StageFile *file, GError **error) {
    const ChainStage *reader = &chain->stages[chain->count - 1];
    const ts_strip_input *inputs = chain_loop(chain, chain->count - 1)->inputs;
    bool is_in_strips = false;
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
        ts_patch whole = inputs[i].whole;
        if (whole.buffer != file->argument->buffer)
            continue;
        if (whole.pitch < 0 || whole.step < 0)
            return error_set(error, STATUS_BAD_INPUT, "stage '%s' reads %s backwards",
                             reader->stage->name, file->from);
        join(chain, source, i);
        is_in_strips = true;
    }
    return is_in_strips ||
           error_set(error, STATUS_BAD_INPUT, "stage '%s' does not read %s strip by strip",
                     reader->stage->name, file->from);
}

bool chain_add(Chain *chain, const Stage *stage, bool is_exported, GError **error) {
    const char *obstacle = obstacle_of(stage);
    if (obstacle)
        return error_set(error, STATUS_BAD_INPUT, "stage '%s' has no strips to fuse: %s",
                         stage->name, obstacle);
    g_autofree int *sources = g_new0(int, stage->files->len + 1);
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        sources[i] = source_of(chain, file);
        if (sources[i] != OUTSIDE && !input_keeps_type(file) &&
            !add_conversion(chain, &sources[i], stage, file, error))
            return false;
    }
    if (!append(chain, (ChainStage){stage, .is_exported = is_exported}, error))
        return false;
    for (guint i = 0; i < stage->files->len; i++)
        if (sources[i] != OUTSIDE && !connect(chain, sources[i], stage_file_at(stage, i), error))
            return false;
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
