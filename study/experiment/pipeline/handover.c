#include "study/experiment/pipeline/handover.h"

#include "models/plan/build.h"
#include "models/runtime/launch.h"
#include "sim/arithmetic.h"
#include "sim/engine/scheduler.h"
#include "study/experiment/pipeline/home.h"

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

static int64_t end_of(const Pipeline *pipeline, const Handover *handover) {
    return handover->address + pipeline_copies(pipeline) * handover->slab_bytes;
}

static int64_t reserved_bytes(const Pipeline *pipeline, const Stage *stage, Clusters clusters) {
    int64_t bytes = 0;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (is_live(pipeline, handover, stage->index, stage->index) &&
            clusters_meet(handover->home, clusters))
            bytes = MAX(bytes, end_of(pipeline, handover));
    }
    return bytes;
}

void handovers_reserve(const Pipeline *pipeline, const Stage *stage, Chip *chip) {
    for (int cluster = 0; pipeline->handovers->len && cluster < chip->machine->clusters; cluster++)
        space_take(&chip->scratchpads[cluster].space,
                   reserved_bytes(pipeline, stage, (Clusters){cluster, 1}));
}

void handovers_release(const Pipeline *pipeline, const Stage *stage, Chip *chip) {
    for (int cluster = 0; pipeline->handovers->len && cluster < chip->machine->clusters; cluster++)
        space_give_back(&chip->scratchpads[cluster].space, 0,
                        reserved_bytes(pipeline, stage, (Clusters){cluster, 1}));
}

bool handovers_take_ddr(const Pipeline *pipeline, Chip *chip, GError **error) {
    Space *space = &chip->ddr.space;
    for (guint i = 0; chip->machine->ddr.channels && i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        if (handover->is_in_scratchpad)
            continue;
        handover->slab_bytes = round_up(handover->bytes, space->alignment_bytes);
        handover->address = space_take(space, pipeline_copies(pipeline) * handover->slab_bytes);
        if (handover->address < 0)
            return mark_fail(handover->producer->map->mark, error,
                             "stage '%s' hands over %" PRId64 " bytes, but DDR has only %" PRId64
                             " free",
                             handover->producer->name, handover->bytes,
                             space->capacity_bytes - space->used_bytes);
    }
    return true;
}

static void house(const Pipeline *pipeline, const Handover *handover, ts_buffer *buffer,
                  int64_t frame) {
    if (!pipeline->machine->ddr.channels)
        return;
    buffer->is_housed = true;
    buffer->memory = handover->is_in_scratchpad ? MEMORY_SCRATCHPAD : MEMORY_DDR;
    buffer->address = handover->address + frame % pipeline_copies(pipeline) * handover->slab_bytes;
    buffer->cluster = handover->home.first;
    if (handover->is_in_scratchpad && handover->home.count > 1)
        buffer->slab_bytes = handover->slab_bytes;
}

void handovers_house(const Pipeline *pipeline, const Stage *stage, ts_plan *plan, int64_t frame) {
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (handover->producer == stage)
            house(pipeline, handover, arguments_find(plan, handover->output)->buffer, frame);
    }
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        if (file->from)
            house(pipeline, pipeline_find_handover(pipeline, file->from),
                  arguments_find_among(plan, file->argument->spec->name, false)->buffer, frame);
    }
}

// Launches the stage on a chip of its own, so that what does not fit is refused before the run.
static bool rehearse(const Pipeline *pipeline, Stage *stage, GError **error) {
    stage->reserved_bytes = reserved_bytes(pipeline, stage, clusters_of(stage));
    ts_plan *plan = stage_plan_again(stage, error);
    if (!plan)
        return pipeline_blame(pipeline, stage, error);
    Engine *engine = engine_new((EngineOptions){0});
    Chip *chip = chip_new(pipeline->machine, engine);
    handovers_reserve(pipeline, stage, chip);
    handovers_house(pipeline, stage, plan, 0);
    bool fits = plan_launch(plan, chip, 0, error);
    engine_free(engine);
    plan_free(plan);
    chip_free(chip);
    return fits || pipeline_blame(pipeline, stage, error);
}

// At the lowest address where it meets no other that is live at the same time.
static void lay_out(const Pipeline *pipeline, Handover *handover) {
    handover->slab_bytes = round_up(divide_up(handover->bytes, handover->home.count),
                                    MAX(pipeline->machine->scratchpad.bank_bytes, 8));
    handover->address = 0;
    for (guint i = 0; i < pipeline->handovers->len;) {
        const Handover *other = pipeline_handover(pipeline, i++);
        if (is_live(pipeline, other, handover->producer->index, last_reader(handover)) &&
            clusters_meet(other->home, handover->home) &&
            other->address < end_of(pipeline, handover) &&
            handover->address < end_of(pipeline, other)) {
            handover->address = end_of(pipeline, other);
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
    if ((double)end_of(pipeline, handover) > usable * (double)machine->scratchpad.bytes)
        return error_set(error, STATUS_BAD_INPUT,
                         "it needs %" PRId64 " bytes in each of %d scratchpads of %" PRId64
                         ", and other hand-overs hold %" PRId64,
                         end_of(pipeline, handover) - handover->address, handover->home.count,
                         machine->scratchpad.bytes, handover->address);
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (is_live(pipeline, handover, (int)i, (int)i) &&
            !rehearse(pipeline, pipeline_stage(pipeline, i), error))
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
    if (pipeline->stages->len == 1)
        return home_choose(pipeline, error);
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (!rehearse(pipeline, pipeline_stage(pipeline, i), error))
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
