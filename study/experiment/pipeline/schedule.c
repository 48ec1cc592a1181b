#include "study/experiment/pipeline/schedule.h"

#include "models/plan/build.h"
#include "models/runtime/frames.h"
#include "study/experiment/fusion/fused_plan.h"
#include "study/experiment/pipeline/conversion.h"
#include "study/experiment/pipeline/frame_jump.h"
#include "study/experiment/pipeline/handover_buffers.h"
#include "study/experiment/pipeline/listing.h"
#include "study/experiment/pipeline/schedule_state.h"
#include "study/experiment/stage/buffers.h"

#include <string.h>

static bool waits_for(const Schedule *schedule, const GroupFrame *frame, const GroupFrame *other) {
    const Pipeline *pipeline = schedule->pipeline;
    uint64_t own = frame->group->members, theirs = other->group->members;
    if (other->launch &&
        (pipeline->is_serial || clusters_meet(group_clusters(pipeline, frame->group),
                                              group_clusters(pipeline, other->group))))
        return true;
    for (guint i = 0; other != frame && i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        bool lacks_input = stage_is_among(handover->producer, theirs) &&
                           handover->consumers & own && other->number <= frame->number;
        bool lacks_room = stage_is_among(handover->producer, own) && handover->consumers & theirs &&
                          other->number <= frame->number - pipeline_copies(pipeline);
        if (lacks_input || lacks_room)
            return true;
    }
    return false;
}

static bool is_ready(const Schedule *schedule, const GroupFrame *frame) {
    const Pipeline *pipeline = schedule->pipeline;
    for (guint i = 0; i < pipeline->groups->len; i++) {
        const GroupFrame *other = &schedule->groups[i];
        // Hand-overs share their room on the ground that groups take their turns in order.
        bool is_before =
            other->number < frame->number || (other->number == frame->number && other < frame);
        if (waits_for(schedule, frame, other) || (pipeline->is_serial && is_before))
            return false;
    }
    return pacer_lets_start(schedule->pacer, frame->group, frame->number);
}

static bool write_inputs(const Schedule *schedule, const Group *group, GError **error) {
    FOR_EACH_STAGE(stage, schedule->pipeline, group->members)
        if (!buffers_write_inputs(stage, schedule->runtime, error))
            return pipeline_blame(schedule->pipeline, stage, error);
    return true;
}

static bool launch_kernels(Schedule *schedule, GroupFrame *frame, Cycle start, GError **error) {
    const Group *group = frame->group;
    const Stage *first = group_first_stage(schedule->pipeline, group);
    if (group_is_fused(group)) {
        g_autoptr(ts_plan) plan = fused_plan_new(group->strips, error);
        frame->launch = plan ? fused_plan_launch(schedule->runtime, plan, start, error) : NULL;
    } else {
        frame->launch = runtime_launch(schedule->runtime, first->plan, start, error);
    }
    if (!frame->launch)
        return pipeline_blame(schedule->pipeline, first, error);
    frame->launch->label = group->name;
    // The first groups' inputs wait for schedule_write_inputs.
    return start == 0 || write_inputs(schedule, group, error);
}

static bool launch_conversion(Schedule *schedule, GroupFrame *frame, const Handover *handover,
                              Cycle start, GError **error) {
    const ts_buffer *copy = handover->copies[frame->number % pipeline_copies(schedule->pipeline)];
    g_autoptr(ts_plan) plan = conversion_plan_new(frame->conversion, handover, copy, error);
    if (!plan || !(frame->launch = runtime_launch(schedule->runtime, plan, start, error)))
        return pipeline_blame(schedule->pipeline, frame->conversion->reader, error);
    frame->launch->label = frame->conversion->reader->name;
    return true;
}

static DramTick row_wait_ticks(const Schedule *schedule) {
    return ddr_counts(&schedule->runtime->chip->ddr).row_wait_ticks;
}

// A frame of a group is a launch for each conversion of what enters it, then one for its
// kernels, and then one for each list.
static bool launch_next(Schedule *schedule, GroupFrame *frame, Cycle start, GError **error) {
    frame->row_wait_ticks = row_wait_ticks(schedule);
    int seen = 0;
    for (guint i = 0; i < schedule->pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(schedule->pipeline, i);
        bool is_from_outside = !stage_is_among(handover->producer, frame->group->members);
        for (guint j = 0; is_from_outside && j < handover->conversions->len; j++) {
            frame->conversion = handover_conversion(handover, j);
            if (stage_is_among(frame->conversion->reader, frame->group->members) &&
                seen++ == frame->conversions_done)
                return launch_conversion(schedule, frame, handover, start, error);
        }
    }
    frame->conversion = NULL;
    return launch_kernels(schedule, frame, start, error);
}

// A plan runs once, so each frame after the first needs a new one. The buffers stay.
static bool prepare_plan(const Schedule *schedule, Stage *stage, int64_t frame, GError **error) {
    if (frame > 0 && !stage_replan(stage, error))
        return false;
    handovers_bind(schedule->pipeline, stage, stage->plan, frame);
    pacer_bind(schedule->pacer, stage, frame);
    return buffers_bind_plan(stage, schedule->runtime, error);
}

// The PEs hear that a group has ended as they would at a barrier. Any longer wait is for the frame.
static void find_start(const Schedule *schedule, GroupFrame *frame) {
    const Pipeline *pipeline = schedule->pipeline;
    Cycle delay = schedule->last_stage ? pipeline->machine->barrier_cycles : 0;
    frame->start = MAX(schedule->last_end + delay, engine_now(schedule->runtime->engine));
    memcpy(frame->path, schedule->last_path, pipeline->stages->len * sizeof frame->path[0]);
    Cycle *own = frame->path[group_first_stage(pipeline, frame->group)->index];
    own[CAUSE_BARRIER] += delay;
    own[CAUSE_RECEIVE] += frame->start - delay - schedule->last_end;
}

// Its DDR is free at once, so that no address depends on when the launch itself can go.
static void retire(const Schedule *schedule, Launch *launch) {
    launch_release(launch);
    runtime_discard(schedule->runtime, launch);
}

static bool start_frame(Schedule *schedule, GroupFrame *frame, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    FOR_EACH_STAGE(stage, pipeline, frame->group->members)
        if (!prepare_plan(schedule, stage, frame->number, error))
            return pipeline_blame(pipeline, stage, error);
    if (frame->last_launch)
        retire(schedule, g_steal_pointer(&frame->last_launch));
    find_start(schedule, frame);
    if (pacer_start_frame(schedule->pacer, frame->number, frame->start) && frame->number > 0)
        runtime_start_frame(schedule->runtime, frame->start);
    if (pipeline->is_serial)
        handovers_reserve(pipeline, frame->group, schedule->runtime);
    frame->conversions_done = frame->lists_done = 0;
    return launch_next(schedule, frame, frame->start, error);
}

static bool start_ready_frames(Schedule *schedule, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    guint count = pipeline->groups->len;
    // More frames under way than there are groups would only wait.
    int64_t end = MIN(schedule->frames_ended + count, pacer_frames(schedule->pacer));
    for (int64_t number = schedule->frames_ended; number < end; number++)
        for (GroupFrame *frame = schedule->groups; frame < schedule->groups + count; frame++)
            if (frame->number == number && is_ready(schedule, frame) &&
                !start_frame(schedule, frame, error))
                return false;
    return true;
}

static EndedLaunch ended_launch(const Schedule *schedule, const GroupFrame *frame) {
    return (EndedLaunch){frame->launch, row_wait_ticks(schedule) - frame->row_wait_ticks};
}

// Between two launches of one frame. Returns its cycles, which count as the stage's.
static Cycle wait_at_barrier(const Schedule *schedule, GroupFrame *frame, Stage *stage) {
    Cycle delay = schedule->pipeline->machine->barrier_cycles;
    tally_add_time(&stage->tally, delay, stage->plan->tasks->len);
    frame->path[stage->index][CAUSE_BARRIER] += delay;
    return delay;
}

static bool end_conversion(Schedule *schedule, GroupFrame *frame, GError **error) {
    Launch *launch = frame->launch;
    Stage *reader = frame->conversion->reader;
    shares_add_own(reader, ended_launch(schedule, frame), frame->path);
    Cycle next = launch->end + wait_at_barrier(schedule, frame, reader);
    frame->conversion->cycles += next - launch->start;
    frame->conversions_done++;
    if (!conversion_conclude(frame->conversion, launch->plan, error))
        return pipeline_blame(schedule->pipeline, reader, error);
    retire(schedule, launch);
    return launch_next(schedule, frame, next, error);
}

static void note_last_end(Schedule *schedule, const GroupFrame *frame, Cycle end) {
    const Pipeline *pipeline = schedule->pipeline;
    schedule->last_stage = group_first_stage(pipeline, frame->group);
    schedule->last_end = end;
    memcpy(schedule->last_path, frame->path, pipeline->stages->len * sizeof frame->path[0]);
    for (guint i = 0; i < pipeline->groups->len; i++)
        if (schedule->groups[i].number == schedule->frames_ended)
            return;
    schedule->frames_ended++;
    pacer_end_frame(schedule->pacer, end);
}

static bool end_frame(Schedule *schedule, GroupFrame *frame, Cycle end, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    Group *group = frame->group;
    group->busy_cycles += end - frame->start;
    frame->number++;
    note_last_end(schedule, frame, end);

    bool checks = frame->number < pacer_frames(schedule->pacer) && !pipeline->skips_checks;
    FOR_EACH_STAGE(stage, pipeline, group->members) {
        stage->tally.frames++;
        buffers_read_outputs(stage, schedule->runtime);
        if (checks && !stage_check(stage, error))
            return pipeline_blame(pipeline, stage, error);
    }
    return true;
}

static bool launch_listing(Schedule *schedule, GroupFrame *frame, Cycle end, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    Stage *stage = frame->lister;
    int64_t reserved_bytes = handovers_reserved_bytes(pipeline, frame->group, clusters_of(stage));
    g_autoptr(ts_plan) plan = listing_plan_new(stage, frame->list, reserved_bytes, error);
    Cycle start = end + wait_at_barrier(schedule, frame, stage);
    frame->row_wait_ticks = row_wait_ticks(schedule);
    if (!plan || !(frame->launch = runtime_launch(schedule->runtime, plan, start, error)))
        return pipeline_blame(pipeline, stage, error);
    frame->launch->label = stage->name;
    return true;
}

// Makes the group's next list, or else ends its frame.
static bool go_on_to_lists(Schedule *schedule, GroupFrame *frame, Cycle end, GError **error) {
    int seen = 0;
    FOR_EACH_STAGE(stage, schedule->pipeline, frame->group->members) {
        frame->lister = stage;
        for (int i = 0; (frame->list = arguments_list(stage->plan, i)); i++)
            if (seen++ == frame->lists_done)
                return launch_listing(schedule, frame, end, error);
    }
    return end_frame(schedule, frame, end, error);
}

static bool end_kernels(Schedule *schedule, GroupFrame *frame, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    Group *group = frame->group;
    EndedLaunch ended = ended_launch(schedule, frame);
    if (!group_is_fused(group))
        shares_add_own(group_first_stage(pipeline, group), ended, frame->path);
    else if (!shares_add_fused(pipeline, group->strips, ended, frame->path, error))
        return false;
    frame->last_launch = g_steal_pointer(&frame->launch);
    group->launched_plan = frame->last_launch->plan;
    return go_on_to_lists(schedule, frame, frame->last_launch->end, error);
}

static bool end_listing(Schedule *schedule, GroupFrame *frame, GError **error) {
    shares_add_own(frame->lister, ended_launch(schedule, frame), frame->path);
    if (frame->last_listing)
        retire(schedule, frame->last_listing);
    frame->last_listing = g_steal_pointer(&frame->launch);
    listing_conclude(frame->lister, frame->list, frame->last_listing->plan);
    frame->lists_done++;
    return go_on_to_lists(schedule, frame, frame->last_listing->end, error);
}

static bool end_launch(Schedule *schedule, GroupFrame *frame, GError **error) {
    if (frame->conversion)
        return end_conversion(schedule, frame, error);
    return frame->list ? end_listing(schedule, frame, error) : end_kernels(schedule, frame, error);
}

static bool carry_on(Schedule *schedule, GError **error) {
    for (guint i = 0; i < schedule->pipeline->groups->len; i++) {
        GroupFrame *frame = &schedule->groups[i];
        if (frame->launch && frame->launch->has_ended && !end_launch(schedule, frame, error))
            return false;
    }
    int64_t started = pacer_frames_started(schedule->pacer);
    if (!start_ready_frames(schedule, error))
        return false;
    if (pacer_frames_started(schedule->pacer) > started)
        frames_jump_if_repeating(schedule->history, schedule);
    return true;
}

static bool wake(void *context, GError **error) {
    Schedule *schedule = context;
    schedule->has_failed = !carry_on(schedule, error);
    return !schedule->has_failed;
}

Schedule *schedule_new(Pipeline *pipeline, Runtime *runtime, GError **error) {
    Schedule *schedule = g_malloc0(sizeof(Schedule) + pipeline->groups->len * sizeof(GroupFrame));
    schedule->pipeline = pipeline;
    schedule->runtime = runtime;
    schedule->history = frame_history_new();
    for (guint i = 0; i < pipeline->groups->len; i++)
        schedule->groups[i].group = pipeline_group(pipeline, i);
    runtime->on_end = wake;
    runtime->context = schedule;

    if (!pipeline->is_serial)
        handovers_reserve(pipeline, pipeline_group(pipeline, 0), runtime);
    if (handovers_allocate(pipeline, runtime, error) &&
        (schedule->pacer = pacer_new(pipeline, runtime, wake, schedule, error)) &&
        start_ready_frames(schedule, error))
        return schedule;
    schedule_free(schedule);
    return NULL;
}

bool schedule_write_inputs(const Schedule *schedule, GError **error) {
    for (guint i = 0; i < schedule->pipeline->groups->len; i++)
        if (schedule->groups[i].launch && !write_inputs(schedule, schedule->groups[i].group, error))
            return false;
    return true;
}

void schedule_free(Schedule *schedule) {
    g_clear_pointer(&schedule->pacer, pacer_free);
    frame_history_free(schedule->history);
    g_free(schedule);
}

void schedule_blame(const Schedule *schedule, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < schedule->pipeline->groups->len; i++)
        if (schedule->groups[i].launch)
            g_string_append_printf(names, "%s%s", names->len ? "' or '" : "",
                                   schedule->groups[i].group->name);
    if (schedule->pipeline->is_listed && !schedule->has_failed && names->len)
        stage_blame(names->str, error);
}

const Pacer *schedule_pacer(const Schedule *schedule) {
    return schedule->pacer;
}

void schedule_critical_path(const Schedule *schedule, CriticalPath path) {
    memcpy(path, schedule->last_path, sizeof schedule->last_path);
    // Stores that no task waits for may still be on their way.
    const Engine *engine = schedule->runtime->engine;
    path[schedule->last_stage->index][CAUSE_DDR] +=
        engine->end - engine_true_cycle(engine, schedule->last_end);
}
