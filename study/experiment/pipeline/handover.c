#include "study/experiment/pipeline/handover.h"

#include "models/plan/build.h"
#include "sim/arithmetic.h"
#include "study/experiment/pipeline/home.h"
#include "study/experiment/pipeline/residents.h"

#include <inttypes.h>

// `auto` leaves the kernels at least this share of a scratchpad.
static const double least_free_share = 0.125;

static int last_reader(const Handover *handover) {
    return MAX_STAGES - 1 - __builtin_clzll(handover->consumers);
}

// Whether it holds values while any of the stages from `first` to `last` runs.
static bool is_live(const Pipeline *pipeline, const Handover *handover, int first, int last) {
    return handover->is_in_scratchpad &&
           (!pipeline->is_serial ||
            (handover->producer->index <= last && first <= last_reader(handover)));
}

static int64_t end_of(const Handover *handover) {
    return handover->address + handover->room_bytes;
}

// Sizes the room that it needs in each of so many memories.
static void measure(const Pipeline *pipeline, Handover *handover, int memories, int64_t alignment) {
    handover->slab_bytes = round_up(divide_up(handover->bytes, memories), alignment);
    handover->room_bytes = pipeline_copies(pipeline) * handover->slab_bytes;
    for (guint i = 0; i < handover->conversions->len; i++) {
        Conversion *conversion = handover_conversion(handover, i);
        conversion->offset = handover->room_bytes;
        conversion->slab_bytes = round_up(divide_up(conversion->bytes, memories), alignment);
        handover->room_bytes += conversion->slab_bytes;
    }
}

static int64_t reserved_bytes(const Pipeline *pipeline, const Stage *stage, Clusters clusters) {
    int64_t bytes = pipeline->resident_bytes;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (is_live(pipeline, handover, stage->index, stage->index) &&
            clusters_meet(handover->home, clusters))
            bytes = MAX(bytes, end_of(handover));
    }
    return bytes;
}

void handovers_reserve(const Pipeline *pipeline, const Stage *stage, Runtime *runtime) {
    bool needs_room = pipeline->handovers->len || pipeline->resident_bytes;
    for (int cluster = 0; needs_room && cluster < runtime->machine->clusters; cluster++)
        runtime_reserve_scratchpad(runtime, cluster,
                                   reserved_bytes(pipeline, stage, (Clusters){cluster, 1}));
}

// Of a copy or a conversion, at that offset in the hand-over's room.
static Location location_of(const Pipeline *pipeline, const Handover *handover, int64_t offset,
                            int64_t slab_bytes) {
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
    measure(pipeline, handover, 1, space->alignment_bytes);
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
        bool is_in_ddr = pipeline->machine->ddr.channels && !handover->is_in_scratchpad;
        if (is_in_ddr && !reserve_ddr(pipeline, handover, runtime, error))
            return false;
        if (!allocate(pipeline, handover, runtime, error))
            return false;
    }
    return true;
}

// Before the run there are no buffers, and a trial launch needs only to know the memory.
static void bind(const Pipeline *pipeline, const Handover *handover, ts_buffer *argument,
                 const ts_buffer *buffer) {
    ts_buffer stand_in = {.at = location_of(pipeline, handover, 0, handover->slab_bytes)};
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
        bind(pipeline, handover, output, handover->copies[copy]);
    }
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        const Handover *handover = pipeline_find_handover(pipeline, file->from);
        if (!handover)
            continue;
        const Argument *input = arguments_find_among(plan, file->argument->spec->name, false);
        const Conversion *conversion = handover_find_conversion(handover, stage, input);
        input->buffer->has_producer = true;
        if (!input->updated)
            bind(pipeline, handover, input->buffer,
                 conversion ? conversion->buffer : handover->copies[copy]);
    }
}

// Launches the stage in a runtime of its own, so that what does not fit is refused before the run.
static bool try_launch(const Pipeline *pipeline, Stage *stage, GError **error) {
    stage->reserved_bytes = reserved_bytes(pipeline, stage, clusters_of(stage));
    g_autoptr(ts_plan) plan = stage_plan_again(stage, error);
    if (!plan)
        return pipeline_blame(pipeline, stage, error);
    g_autoptr(Runtime) runtime = runtime_new(pipeline->machine, (EngineOptions){0});
    handovers_reserve(pipeline, stage, runtime);
    handovers_bind(pipeline, stage, plan, 0);
    return runtime_launch(runtime, plan, 0, error) || pipeline_blame(pipeline, stage, error);
}

// At the lowest address where it meets no other that is live at the same time.
static void lay_out(const Pipeline *pipeline, Handover *handover) {
    measure(pipeline, handover, handover->home.count, pipeline_alignment_bytes(pipeline));
    handover->address = pipeline->resident_bytes;
    for (guint i = 0; i < pipeline->handovers->len;) {
        const Handover *other = pipeline_handover(pipeline, i++);
        if (is_live(pipeline, other, handover->producer->index, last_reader(handover)) &&
            clusters_meet(other->home, handover->home) && other->address < end_of(handover) &&
            handover->address < end_of(other)) {
            handover->address = end_of(other);
            i = 0;
        }
    }
    handover->is_in_scratchpad = true;
}

static bool move_to_scratchpad(const Pipeline *pipeline, Handover *handover, GError **error) {
    const Machine *machine = pipeline->machine;
    if (!machine->scratchpad.banks || !machine->dma.threads)
        return error_set(error, STATUS_BAD_INPUT, "the tiles of machine %s share none",
                         machine->name);
    lay_out(pipeline, handover);
    double usable = handover->producer->handover == HANDOVER_AUTO ? 1 - least_free_share : 1;
    if ((double)end_of(handover) > usable * (double)machine->scratchpad.bytes)
        return error_set(error, STATUS_BAD_INPUT,
                         "it needs %" PRId64 " bytes in each of %d scratchpads of %" PRId64
                         ", and other hand-overs hold %" PRId64,
                         end_of(handover) - handover->address, handover->home.count,
                         machine->scratchpad.bytes, handover->address);
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (is_live(pipeline, handover, (int)i, (int)i) &&
            !try_launch(pipeline, pipeline_stage(pipeline, i), error))
            return false;
    return true;
}

// All of a stage's outputs go the same way.
static bool settle(const Pipeline *pipeline, Stage *stage, GError **error) {
    g_autoptr(GError) misfit = NULL;
    const Handover *last = NULL;
    for (guint i = 0; !misfit && i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        if (handover->producer == stage) {
            move_to_scratchpad(pipeline, handover, &misfit);
            last = handover;
        }
    }
    if (misfit && stage->handover == HANDOVER_SCRATCHPAD)
        return mark_fail(stage->map->mark, error,
                         "stage '%s' cannot hand over %s (%" PRId64
                         " bytes) in scratchpad: %s (use handover: ddr or auto)",
                         stage->name, last->name, last->bytes, misfit->message);
    for (guint i = 0; misfit && i < pipeline->handovers->len; i++)
        if (pipeline_handover(pipeline, i)->producer == stage)
            pipeline_handover(pipeline, i)->is_in_scratchpad = false;
    stage->handover = last && !misfit ? HANDOVER_SCRATCHPAD : HANDOVER_DDR;
    return true;
}

bool handovers_settle(Pipeline *pipeline, GError **error) {
    if (!residents_lay_out(pipeline, error))
        return false;
    if (pipeline->stages->len == 1 && !pipeline->resident_bytes)
        return home_choose(pipeline, error);
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (!try_launch(pipeline, pipeline_stage(pipeline, i), error))
            return false;
    if (!home_choose(pipeline, error))
        return false;
    // In one pass, so that an experiment with its choices filled in gets the same addresses.
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (pipeline_stage(pipeline, i)->handover != HANDOVER_DDR &&
            !settle(pipeline, pipeline_stage(pipeline, i), error))
            return false;
    for (guint i = 0; i < pipeline->stages->len; i++) {
        Stage *stage = pipeline_stage(pipeline, i);
        if (!(stage->reserved_bytes = reserved_bytes(pipeline, stage, clusters_of(stage))))
            continue;
        ts_plan *plan = stage_plan_again(stage, error);
        if (!plan)
            return pipeline_blame(pipeline, stage, error);
        stage_adopt(stage, plan);
    }
    return true;
}
