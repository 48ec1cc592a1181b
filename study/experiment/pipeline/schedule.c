#include "study/experiment/pipeline/schedule.h"

#include "models/plan/build.h"
#include "study/experiment/pipeline/conversion.h"
#include "study/experiment/pipeline/handover.h"
#include "study/experiment/stage/buffers.h"

#include <string.h>

// A stage's present frame, or its last.
typedef struct {
    Stage *stage;
    Launch *launch;         // NULL between frames
    Conversion *conversion; // that the launch is, or NULL if it is the kernel
    int conversions_done;
    Interval time;
    double row_wait_cycles; // of DDR, before it started
    CriticalPath path;      // that led to its start and, once it has ended, through it
} StageFrame;

struct Schedule {
    Pipeline *pipeline;
    Runtime *runtime;
    Interval *frames;
    const StageFrame *last; // to end, and
    CriticalPath last_path; // the path through it
    bool has_failed;        // between launches, with an error that names its stage
    StageFrame stages[];
};

// Also the number of the frame that it runs, or will run next.
static int64_t frames_done(const Stage *stage) {
    return stage->tally.frames;
}

static bool is_ready(const Schedule *schedule, const Stage *stage) {
    const Pipeline *pipeline = schedule->pipeline;
    int64_t frame = frames_done(stage);
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *other = pipeline_stage(pipeline, i);
        if (schedule->stages[i].launch &&
            (pipeline->is_serial || clusters_meet(clusters_of(stage), clusters_of(other))))
            return false;
        for (guint j = 0; j < pipeline->handovers->len; j++) {
            const Handover *handover = pipeline_handover(pipeline, j);
            bool lacks_input = handover->producer == other &&
                               handover_is_read_by(handover, stage) && frames_done(other) <= frame;
            bool lacks_room = handover->producer == stage && handover_is_read_by(handover, other) &&
                              frames_done(other) <= frame - pipeline_copies(pipeline);
            if (lacks_input || lacks_room)
                return false;
        }
    }
    return true;
}

static bool launch_kernel(Schedule *schedule, StageFrame *frame, Cycle start, GError **error) {
    Stage *stage = frame->stage;

    if (!(frame->launch = runtime_launch(schedule->runtime, stage->plan, start, error)))
        return false;
    frame->launch->label = stage->name;
    // The first stages' inputs wait for schedule_write_inputs.
    return start == 0 || buffers_write_inputs(stage, schedule->runtime, error);
}

static bool launch_conversion(Schedule *schedule, StageFrame *frame, const Handover *handover,
                              Cycle start, GError **error) {
    const ts_buffer *copy =
        handover->copies[frames_done(frame->stage) % pipeline_copies(schedule->pipeline)];
    g_autoptr(ts_plan) plan = conversion_plan_new(frame->conversion, handover, copy, error);
    if (!plan || !(frame->launch = runtime_launch(schedule->runtime, plan, start, error)))
        return false;
    frame->launch->label = frame->stage->name;
    return true;
}

// A frame of a stage is a launch for each of its conversions, and then one for its kernel.
static bool launch_next(Schedule *schedule, StageFrame *frame, Cycle start, GError **error) {
    int seen = 0;
    for (guint i = 0; i < schedule->pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(schedule->pipeline, i);
        for (guint j = 0; j < handover->conversions->len; j++) {
            frame->conversion = handover_conversion(handover, j);
            if (frame->conversion->reader == frame->stage && seen++ == frame->conversions_done)
                return launch_conversion(schedule, frame, handover, start, error);
        }
    }
    frame->conversion = NULL;
    return launch_kernel(schedule, frame, start, error);
}

// A plan runs once, so each frame after the first needs a new one. The buffers stay.
static bool prepare_plan(const Schedule *schedule, Stage *stage, GError **error) {
    if (frames_done(stage) > 0) {
        ts_plan *plan = stage_plan_again(stage, error);
        if (!plan)
            return false;
        stage_adopt(stage, plan);
    }
    handovers_bind(schedule->pipeline, stage, stage->plan, frames_done(stage));
    return buffers_bind_plan(stage, schedule->runtime, error);
}

static bool start_frame(Schedule *schedule, StageFrame *frame, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    const StageFrame *last = schedule->last;
    Stage *stage = frame->stage;
    if (!prepare_plan(schedule, stage, error))
        return false;
    if (last) {
        // The PEs hear that a stage has ended as they would at a barrier.
        Cycle delay = pipeline->machine->barrier_cycles;
        frame->time.start = last->time.end + delay;
        memmove(frame->path, schedule->last_path, pipeline->stages->len * sizeof frame->path[0]);
        frame->path[stage->index][CAUSE_BARRIER] += delay;
    }
    Interval *whole = &schedule->frames[frames_done(stage)];
    if (whole->start == CYCLE_NEVER && frames_done(stage) > 0)
        ddr_start_frame(&schedule->runtime->chip->ddr, frame->time.start);
    whole->start = MIN(whole->start, frame->time.start);
    if (pipeline->is_serial)
        handovers_reserve(pipeline, stage, schedule->runtime);
    frame->conversions_done = 0;
    frame->row_wait_cycles = ddr_row_wait_cycles(&schedule->runtime->chip->ddr);
    return launch_next(schedule, frame, frame->time.start, error);
}

static bool start_ready_frames(Schedule *schedule, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    guint count = pipeline->stages->len;
    int64_t oldest = pipeline->frames;
    for (guint i = 0; i < count; i++)
        oldest = MIN(oldest, frames_done(pipeline_stage(pipeline, i)));
    // More frames under way than there are stages would only wait.
    for (int64_t number = oldest; number < MIN(oldest + count, pipeline->frames); number++) {
        for (guint i = 0; i < count; i++) {
            Stage *stage = pipeline_stage(pipeline, i);
            if (frames_done(stage) == number && is_ready(schedule, stage) &&
                !start_frame(schedule, &schedule->stages[i], error))
                return pipeline_blame(pipeline, stage, error);
        }
    }
    return true;
}

static void count_launch(StageFrame *frame) {
    LaunchResults results = launch_results(frame->launch);
    launch_results_add(&frame->stage->tally.counters, &results);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        frame->path[frame->stage->index][cause] += results.critical_path[cause];
}

static bool end_conversion(Schedule *schedule, StageFrame *frame, GError **error) {
    Launch *launch = frame->launch;
    Cycle delay = schedule->pipeline->machine->barrier_cycles;
    count_launch(frame);
    frame->path[frame->stage->index][CAUSE_BARRIER] += delay;
    frame->conversion->cycles += launch->end + delay - launch->start;
    frame->conversions_done++;
    if (!conversion_conclude(frame->conversion, launch->plan, error))
        return false;
    launch_release(launch);
    return launch_next(schedule, frame, launch->end + delay, error);
}

static bool end_frame(Schedule *schedule, StageFrame *frame, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    Stage *stage = frame->stage;
    Tally *tally = &stage->tally;
    count_launch(frame);
    frame->time.end = frame->launch->end;
    frame->launch = NULL;
    schedule->frames[tally->frames].end = frame->time.end;
    schedule->last = frame;
    memcpy(schedule->last_path, frame->path, pipeline->stages->len * sizeof frame->path[0]);

    if (tally->frames++ == 0)
        tally->first_start = frame->time.start;
    tally->last_end = frame->time.end;
    tally->busy_cycles += frame->time.end - frame->time.start;
    tally->row_wait_cycles +=
        ddr_row_wait_cycles(&schedule->runtime->chip->ddr) - frame->row_wait_cycles;
    buffers_read_outputs(stage, schedule->runtime);
    return tally->frames == pipeline->frames || pipeline->skips_checks || stage_check(stage, error);
}

static bool carry_on(Schedule *schedule, GError **error) {
    for (guint i = 0; i < schedule->pipeline->stages->len; i++) {
        StageFrame *frame = &schedule->stages[i];
        if (!frame->launch || !frame->launch->has_ended)
            continue;
        bool is_sound = frame->conversion ? end_conversion(schedule, frame, error)
                                          : end_frame(schedule, frame, error);
        if (!is_sound)
            return pipeline_blame(schedule->pipeline, frame->stage, error);
    }
    return start_ready_frames(schedule, error);
}

static bool on_launch_end(void *context, GError **error) {
    Schedule *schedule = context;
    schedule->has_failed = !carry_on(schedule, error);
    return !schedule->has_failed;
}

Schedule *schedule_new(Pipeline *pipeline, Runtime *runtime, GError **error) {
    Schedule *schedule = g_malloc0(sizeof(Schedule) + pipeline->stages->len * sizeof(StageFrame));
    schedule->pipeline = pipeline;
    schedule->runtime = runtime;
    schedule->frames = g_new(Interval, (size_t)pipeline->frames);
    for (int64_t frame = 0; frame < pipeline->frames; frame++)
        schedule->frames[frame] = (Interval){CYCLE_NEVER, 0};
    for (guint i = 0; i < pipeline->stages->len; i++)
        schedule->stages[i].stage = pipeline_stage(pipeline, i);
    runtime->on_end = on_launch_end;
    runtime->context = schedule;

    if (!pipeline->is_serial)
        handovers_reserve(pipeline, pipeline_stage(pipeline, 0), runtime);
    if (handovers_allocate(pipeline, runtime, error) && start_ready_frames(schedule, error))
        return schedule;
    schedule_free(schedule);
    return NULL;
}

bool schedule_write_inputs(const Schedule *schedule, GError **error) {
    for (guint i = 0; i < schedule->pipeline->stages->len; i++) {
        const StageFrame *frame = &schedule->stages[i];
        if (frame->launch && !buffers_write_inputs(frame->stage, schedule->runtime, error))
            return pipeline_blame(schedule->pipeline, frame->stage, error);
    }
    return true;
}

void schedule_free(Schedule *schedule) {
    g_free(schedule->frames);
    g_free(schedule);
}

void schedule_blame(const Schedule *schedule, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < schedule->pipeline->stages->len; i++)
        if (schedule->stages[i].launch)
            g_string_append_printf(names, "%s%s", names->len ? "' or '" : "",
                                   schedule->stages[i].stage->name);
    if (schedule->pipeline->is_listed && !schedule->has_failed && names->len)
        stage_blame(names->str, error);
}

Interval schedule_frame(const Schedule *schedule, int64_t frame) {
    Interval time = schedule->frames[frame];
    if (frame + 1 == schedule->pipeline->frames)
        time.end = schedule->runtime->engine->end;
    return time;
}

void schedule_critical_path(const Schedule *schedule, CriticalPath path) {
    const StageFrame *last = schedule->last;
    memcpy(path, schedule->last_path, sizeof schedule->last_path);
    // Stores that no task waits for may still be on their way.
    path[last->stage->index][CAUSE_DDR] += schedule->runtime->engine->end - last->time.end;
}
