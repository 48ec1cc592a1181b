#include "study/experiment/pipeline/conversion.h"

#include "models/include/tilesim_strips.h"
#include "models/pe/operations/convert.h"
#include "models/plan/build.h"
#include "models/plan/placement.h"

typedef struct {
    ts_buffer *buffer; // of bytes
    Layout *layout;
} Side;

typedef struct {
    Side to, from;
    int64_t count, per_strip; // numbers
    bool is_strict;
    Losses losses; // for the user's message; no task reads them
} Copying;

static ts_span numbers_of(const Copying *copying, int64_t strip) {
    return ts_piece(copying->count, copying->per_strip, strip);
}

static ts_region bytes_of(const Side *side, ts_span numbers) {
    int64_t first = layout_bytes(side->layout, numbers.first);
    return (ts_region){{0, 1}, {first, layout_bytes(side->layout, ts_end(numbers)) - first}};
}

static ts_region bytes_written(const void *context, int64_t strip) {
    const Copying *copying = context;
    return bytes_of(&copying->to, numbers_of(copying, strip));
}

static ts_region bytes_needed(const ts_strip *strip) {
    const Copying *copying = strip->context;
    return bytes_of(&copying->from, numbers_of(copying, strip->number));
}

static void convert(ts_task *task, ts_strip *strip) {
    const Copying *copying = strip->context;
    ts_span numbers = numbers_of(copying, strip->number);
    Losses own = pe_convert(task, ts_patch_view(strip->output), copying->to.layout,
                            ts_patch_view(strip->inputs[0]), copying->from.layout, numbers.count,
                            copying->is_strict);
    losses_add(&((Copying *)task->plan->state)->losses, own, numbers.first);
}

// Whole records of both layouts: enough strips to hide most transfers, each worth its set-up.
static int64_t numbers_per_strip(const ts_machine *machine, const Copying *copying) {
    enum { STRIPS_PER_PE = 4, LEAST = 512, MOST = 4096, BUFFERS = 2, ALIGNMENT_BYTES = 64 };
    int64_t unit = copying->to.layout->field_count * copying->from.layout->field_count;
    int64_t unit_bytes =
        layout_bytes(copying->to.layout, unit) + layout_bytes(copying->from.layout, unit);
    int64_t room = machine->scratchpad_words * WORD_BYTES / machine->pes_per_cluster / BUFFERS;
    int64_t wanted = CLAMP(copying->count / (machine->tiles * STRIPS_PER_PE), LEAST, MOST);
    return unit * MAX(MIN(wanted / unit, (room - ALIGNMENT_BYTES) / unit_bytes), 1);
}

static void plan_strips(ts_plan *plan) {
    Copying *copying = plan->state;
    copying->per_strip = numbers_per_strip(ts_machine_of(plan), copying);
    ts_buffer *to = copying->to.buffer, *from = copying->from.buffer;
    ts_plan_strips(plan, &(ts_strip_loop){
                             .context = copying,
                             .inputs = {{from->name, ts_dense(from, 1, from->bytes, 1),
                                         .needs = bytes_needed}},
                             .output = {to->name, .whole = ts_dense(to, 1, to->bytes, 1)},
                             .region = bytes_written,
                             .strips = {0, ts_divide_up(copying->count, copying->per_strip)},
                             .compute = convert,
                         });
}

static const ts_kernel conversion_kernel = {"conversion", .stream = plan_strips,
                                            .blocked = plan_strips};

// The plan keeps a copy of the layout, since the stages' plans may go before it does.
static Side side_of(ts_plan *plan, const ts_buffer *buffer, const Layout *layout) {
    ts_buffer *bytes = buffer_new(buffer->name, NUMBER_BYTE, buffer->bytes, NULL);
    g_ptr_array_add(plan->buffers, bytes);
    runtime_bind(bytes, buffer);
    Layout *kept = layout_copy(layout);
    g_ptr_array_add(plan->host_memory, kept);
    return (Side){bytes, kept};
}

static const Argument *input_of(const Conversion *conversion) {
    return arguments_find_among(conversion->reader->plan, conversion->input, false);
}

ts_plan *conversion_plan_new(const Conversion *conversion, const Handover *handover,
                             const ts_buffer *copy, GError **error) {
    const ts_plan *reader = conversion->reader->plan;
    const Argument *input = input_of(conversion);
    const Argument *output = arguments_find(handover->producer->plan, handover->output);
    g_autoptr(ts_plan) plan =
        plan_new(&conversion_kernel, input->mark, reader->machine, NULL, NULL, 0, error);
    if (!plan)
        return NULL;
    plan->first_cluster = reader->first_cluster;
    plan->reserved_bytes = conversion->reserved_bytes;
    setting_choose(settings_find(plan->mapping, "clusters"), stage_clusters(conversion->reader));

    g_autoptr(Layout) layout = argument_layout_for(input, &output->shape);
    Copying copying = {side_of(plan, input->buffer, layout), side_of(plan, copy, output->layout),
                       .count = shape_words(&output->shape),
                       .is_strict = arguments_are_strict(reader)};
    plan->state = g_memdup2(&copying, sizeof copying);
    g_ptr_array_add(plan->host_memory, plan->state);
    return plan_build(plan, error) && plan_place(plan, error) ? g_steal_pointer(&plan) : NULL;
}

static bool accept(const Conversion *conversion, const Layout *layout, bool is_complex,
                   Losses losses, GError **error) {
    // Later frames would only repeat the note.
    if (conversion->reader->tally.frames > 0)
        losses.rounded = losses.overflowed = 0;
    const Argument *input = input_of(conversion);
    Shape given = input->shape;
    given.is_complex &= is_complex;
    return argument_accept_input(conversion->reader->plan, input, layout, &given, losses, error);
}

bool conversion_conclude(const Conversion *conversion, const ts_plan *plan, GError **error) {
    const Copying *copying = plan->state;
    bool has_all_parts = shape_words(&input_of(conversion)->shape) == copying->count;
    return accept(conversion, copying->to.layout, has_all_parts, copying->losses, error);
}

bool conversion_conclude_fused(const Pipeline *pipeline, const ChainStage *step, Cycle cycles,
                               GError **error) {
    const StageFile *file = step->converted;
    Conversion *conversion = handover_find_conversion(pipeline_find_handover(pipeline, file->from),
                                                      step->stage, file->argument);
    conversion->cycles += cycles;
    return accept(conversion, file->conversion->to, file->shape.is_complex,
                  file->conversion->losses, error);
}
