#include "study/experiment/pipeline/residents.h"

#include "sim/arithmetic.h"

#include <inttypes.h>

static bool is_handed_over(const Pipeline *pipeline, const Stage *stage, const StageFile *file) {
    g_autofree char *name = g_strconcat(stage->name, ".", file->argument->spec->name, NULL);
    return file->from || (file->argument->is_output && pipeline_find_handover(pipeline, name));
}

// In each cluster: the tile that its kernel asks for, or else an equal slab.
static int64_t bytes_in_each(const Stage *stage, const Argument *argument) {
    const Tiling *tiling = argument->tiling ? g_bytes_get_data(argument->tiling, NULL) : NULL;
    return tiling ? tiling_tile_bytes(tiling)
                  : divide_up(argument->buffer->bytes, stage_clusters(stage));
}

static bool lay_out(Pipeline *pipeline, const Stage *stage, const StageFile *file, GError **error) {
    const Machine *machine = pipeline->machine;
    const Argument *argument = file->argument->updated ? file->argument->updated : file->argument;
    const char *name = argument->spec->name;
    if (is_handed_over(pipeline, stage, file))
        return mark_fail(file->mark, error,
                         "%s passes between stages, so its place is set by `handover`, and not by "
                         "`memory`",
                         name);
    if (!machine->scratchpad.banks || !machine->dma.threads)
        return mark_fail(file->mark, error,
                         "%s cannot be in scratchpad: the tiles of machine %s share none", name,
                         machine->name);
    StageBuffer *buffer = stage_buffer_of(stage, argument);
    buffer->address = pipeline->resident_bytes;
    buffer->resident_bytes =
        round_up(bytes_in_each(stage, argument), room_alignment_bytes(pipeline->machine));
    pipeline->resident_bytes += buffer->resident_bytes;
    return pipeline->resident_bytes <= machine->scratchpad.bytes ||
           mark_fail(file->mark, error,
                     "%s needs %" PRId64 " bytes in each scratchpad of %" PRId64
                     ", and other tensors hold %" PRId64 " (use memory: ddr)",
                     name, buffer->resident_bytes, machine->scratchpad.bytes, buffer->address);
}

bool residents_lay_out(Pipeline *pipeline, GError **error) {
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline_stage(pipeline, i);
        for (guint j = 0; j < stage->files->len; j++) {
            const StageFile *file = stage_file_at(stage, j);
            if (file->is_resident && !lay_out(pipeline, stage, file, error)) {
                pipeline_blame(pipeline, stage, error);
                return false;
            }
        }
    }
    return true;
}
