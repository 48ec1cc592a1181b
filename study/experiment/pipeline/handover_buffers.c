#include "study/experiment/pipeline/handover_buffers.h"

#include <inttypes.h>

void handover_measure(const Pipeline *pipeline, Handover *handover, int memories,
                      int64_t alignment) {
    handover->slab_bytes = round_up(divide_up(handover->bytes, memories), alignment);
    handover->room_bytes = pipeline_copies(pipeline) * handover->slab_bytes;
    for (guint i = 0; i < handover->conversions->len; i++) {
        Conversion *conversion = handover_conversion(handover, i);
        conversion->offset = handover->room_bytes;
        conversion->slab_bytes = round_up(divide_up(conversion->bytes, memories), alignment);
        handover->room_bytes += conversion->slab_bytes;
    }
}

const Group *handover_last_reader(const Pipeline *pipeline, const Handover *handover) {
    const Group *group = pipeline_group(pipeline, pipeline->groups->len - 1);
    while (!(group->members & handover->consumers))
        group--;
    return group;
}

bool handover_is_live(const Pipeline *pipeline, const Handover *handover, const Group *first,
                      const Group *last) {
    return handover->is_in_scratchpad &&
           (!pipeline->is_serial || (pipeline_group_of(pipeline, handover->producer) <= last &&
                                     first <= handover_last_reader(pipeline, handover)));
}

int64_t handovers_reserved_bytes(const Pipeline *pipeline, const Group *group, Clusters clusters) {
    int64_t bytes = pipeline->resident_bytes;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (handover_is_live(pipeline, handover, group, group) &&
            clusters_meet(handover->home, clusters))
            bytes = MAX(bytes, handover_end(handover));
    }
    return bytes;
}

void handovers_reserve(const Pipeline *pipeline, const Group *group, Runtime *runtime) {
    bool needs_room = pipeline->handovers->len || pipeline->resident_bytes;
    for (int cluster = 0; needs_room && cluster < runtime->machine->clusters; cluster++)
        runtime_reserve_scratchpad(
            runtime, cluster, handovers_reserved_bytes(pipeline, group, (Clusters){cluster, 1}));
}

// Of a copy or a conversion, at that offset in the hand-over's room.
static Location location_of(const Pipeline *pipeline, const Handover *handover, int64_t offset,
                            int64_t slab_bytes) {
    if (handover_is_fused_away(pipeline, handover))
        return (Location){MEMORY_TILE, .is_fused_away = true};
    if (!pipeline->machine->ddr.channels)
        return (Location){.memory = MEMORY_TILE};
    if (!handover->is_in_scratchpad)
        return (Location){MEMORY_DDR, .address = handover->address + offset};
    return (Location){MEMORY_SCRATCHPAD, handover->home.first, handover->address + offset,
                      .slab_bytes = handover->home.count > 1 ? slab_bytes : 0};
}

static bool reserve_ddr(const Pipeline *pipeline, Handover *handover, Runtime *runtime,
                        GError **error) {
    const Space *space = &runtime->chip->ddr.space;
    handover_measure(pipeline, handover, 1, space->alignment_bytes);
    handover->address = runtime_reserve_ddr(runtime, handover->room_bytes);
    return handover->address >= 0 ||
           mark_fail(handover->producer->map->mark, error,
                     "stage '%s' hands over %" PRId64 " bytes, but DDR has only %" PRId64 " free",
                     handover->producer->name, handover->bytes,
                     space->capacity_bytes - space->used_bytes);
}

static bool allocate(const Pipeline *pipeline, Handover *handover, Runtime *runtime,
                     GError **error) {
    Location location;
    BufferDef def = {handover->name, NUMBER_BYTE, handover->bytes, .location = &location};
    for (int copy = 0; copy < pipeline_copies(pipeline); copy++) {
        location =
            location_of(pipeline, handover, copy * handover->slab_bytes, handover->slab_bytes);
        if (!(handover->copies[copy] = runtime_allocate(runtime, def, error)))
            return false;
    }
    for (guint i = 0; i < handover->conversions->len; i++) {
        Conversion *conversion = handover_conversion(handover, i);
        location = location_of(pipeline, handover, conversion->offset, conversion->slab_bytes);
        def.bytes = conversion->bytes;
        if (def.bytes && !(conversion->buffer = runtime_allocate(runtime, def, error)))
            return false;
    }
    return true;
}

bool handovers_allocate(const Pipeline *pipeline, Runtime *runtime, GError **error) {
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        bool is_in_ddr = location_of(pipeline, handover, 0, 0).memory == MEMORY_DDR;
        if (is_in_ddr && !reserve_ddr(pipeline, handover, runtime, error))
            return false;
        if (!allocate(pipeline, handover, runtime, error))
            return false;
    }
    return true;
}

// Before the run there are no buffers, and a trial launch needs only to know the memory.
static void bind(const Pipeline *pipeline, const Handover *handover, ts_buffer *argument,
                 const ts_buffer *buffer, int64_t slab_bytes) {
    ts_buffer stand_in = {.at = location_of(pipeline, handover, 0, slab_bytes)};
    runtime_bind(argument, buffer ? buffer : &stand_in);
}

void handovers_bind(const Pipeline *pipeline, const Stage *stage, ts_plan *plan, int64_t frame) {
    int64_t copy = frame % pipeline_copies(pipeline);
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (handover->producer != stage)
            continue;
        ts_buffer *output = arguments_find(plan, handover->output)->buffer;
        output->has_consumer = true;
        bind(pipeline, handover, output, handover->copies[copy], handover->slab_bytes);
    }
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        const Handover *handover = pipeline_find_handover(pipeline, file->from);
        if (!handover)
            continue;
        const Argument *input = arguments_find_among(plan, file->argument->spec->name, false);
        const Conversion *conversion = handover_find_conversion(handover, stage, input);
        input->buffer->has_producer = true;
        if (input->updated)
            continue;
        if (conversion)
            bind(pipeline, handover, input->buffer, conversion->buffer, conversion->slab_bytes);
        else
            bind(pipeline, handover, input->buffer, handover->copies[copy], handover->slab_bytes);
    }
}
