#include "study/experiment/pipeline/schedule.h"

#include "models/runtime/launch.h"
#include "sim/arithmetic.h"
#include "study/experiment/pipeline/handover.h"

#include <string.h>

// A stage's present frame, or its last.
typedef struct {
    Schedule *schedule;
    Stage *stage;
    enum { JOB_WAITING, JOB_RUNNING, JOB_ENDED } state;
    Interval time;
    Cycle launch_cycles;
    Chain chain; // that led to its start and, once it has ended, through it
} Job;

struct Schedule {
    Event event;
    bool is_due;
    Pipeline *pipeline;
    Chip *chip;
    Interval *frames;
    const Job *last; // to end
    Job jobs[];
};

static Job *job_at(Schedule *schedule, guint index) {
    return &schedule->jobs[index];
}

// Also the number of the frame that it runs, or will run next.
static int64_t frames_done(const Stage *stage) {
    return stage->tally.frames;
}

static bool is_ready(const Schedule *schedule, const Stage *stage) {
    const Pipeline *pipeline = schedule->pipeline;
    int64_t frame = frames_done(stage);
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *other = pipeline_stage(pipeline, i);
        if (schedule->jobs[i].state == JOB_RUNNING &&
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

// A plan runs once, and may copy its inputs when it is built. So all but the first frame of a stage
// that reads no other need a new one.
static bool renew_plan(const Schedule *schedule, Stage *stage, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    int64_t frame = frames_done(stage);
    bool is_stale = frame > 0;
    for (guint i = 0; i < stage->files->len; i++) {
        StageFile *file = stage_file_at(stage, i);
        const Handover *handover = pipeline_find_handover(pipeline, file->from);
        if (handover) {
            tensor_unref(file->given);
            file->given = tensor_ref(handover->copies[frame % pipeline_copies(pipeline)]);
            is_stale = true;
        }
    }
    if (!is_stale)
        return true;
    if (frame > 0 && !pipeline->skips_checks && !stage_check(stage, error))
        return false;
    ts_plan *plan = stage_plan_again(stage, error);
    if (plan)
        stage_adopt(stage, plan);
    return plan != NULL;
}

static void dispatch(Event *event);

// In the last task's turn, on its small stack.
static void note_end(ts_plan *plan, void *context) {
    Job *job = context;
    Schedule *schedule = job->schedule;
    job->state = JOB_ENDED;
    job->time.end = engine_now(plan->chip->engine);
    if (!schedule->is_due)
        engine_schedule(plan->chip->engine, &schedule->event, 0, dispatch);
    schedule->is_due = true;
}

static bool launch(Schedule *schedule, Job *job, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    Stage *stage = job->stage;
    const Job *last = schedule->last;
    if (!renew_plan(schedule, stage, error))
        return false;
    // The PEs hear that a stage has ended as they would at a barrier.
    job->launch_cycles = last ? pipeline->machine->barrier_cycles : 0;
    job->time.start = last ? last->time.end + job->launch_cycles : 0;
    if (last)
        memmove(job->chain, last->chain, pipeline->stages->len * sizeof job->chain[0]);
    Interval *frame = &schedule->frames[frames_done(stage)];
    frame->start = MIN(frame->start, job->time.start);
    job->state = JOB_RUNNING;
    stage->plan->on_end = note_end;
    stage->plan->context = job;
    if (pipeline->is_serial)
        handovers_reserve(pipeline, stage, schedule->chip);
    handovers_house(pipeline, stage, stage->plan, frames_done(stage));
    return plan_launch(stage->plan, schedule->chip, job->time.start, error) &&
           (!last || arguments_generate(stage->plan, error));
}

static bool launch_ready(Schedule *schedule, GError **error) {
    const Pipeline *pipeline = schedule->pipeline;
    guint count = pipeline->stages->len;
    int64_t oldest = pipeline->frames;
    for (guint i = 0; i < count; i++)
        oldest = MIN(oldest, frames_done(pipeline_stage(pipeline, i)));
    // More frames under way than there are stages would only wait.
    for (int64_t frame = oldest; frame < MIN(oldest + count, pipeline->frames); frame++) {
        for (guint i = 0; i < count; i++) {
            Stage *stage = pipeline_stage(pipeline, i);
            if (frames_done(stage) == frame && is_ready(schedule, stage) &&
                !launch(schedule, job_at(schedule, i), error))
                return pipeline_blame(pipeline, stage, error);
        }
    }
    return true;
}

static void retire(Schedule *schedule, Job *job) {
    const Pipeline *pipeline = schedule->pipeline;
    Stage *stage = job->stage;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        Tensor **copy = &handover->copies[frames_done(stage) % pipeline_copies(pipeline)];
        if (handover->producer == stage) {
            tensor_unref(*copy);
            *copy = tensor_ref(arguments_find(stage->plan, handover->output)->tensor);
        }
    }
    if (pipeline->is_serial)
        handovers_release(pipeline, stage, schedule->chip);
    schedule->frames[frames_done(stage)].end = job->time.end;
    job->chain[stage->index][CAUSE_BARRIER] += job->launch_cycles;
    tally_add_chain(job->chain[stage->index], stage->plan, job->time.end - job->time.start);
    tally_add_frame(&stage->tally, stage->plan, job->time.start, job->time.end);
    job->state = JOB_WAITING;
    schedule->last = job;
}

static void dispatch(Event *event) {
    Schedule *schedule = CONTAINER_OF(event, Schedule, event);
    schedule->is_due = false;
    for (guint i = 0; i < schedule->pipeline->stages->len; i++)
        if (job_at(schedule, i)->state == JOB_ENDED)
            retire(schedule, job_at(schedule, i));
    launch_ready(schedule, &schedule->chip->engine->error);
}

Schedule *schedule_new(Pipeline *pipeline, Chip *chip, GError **error) {
    Schedule *schedule = g_malloc0(sizeof(Schedule) + pipeline->stages->len * sizeof(Job));
    schedule->pipeline = pipeline;
    schedule->chip = chip;
    schedule->frames = g_new(Interval, (size_t)pipeline->frames);
    for (int64_t frame = 0; frame < pipeline->frames; frame++)
        schedule->frames[frame] = (Interval){CYCLE_NEVER, 0};
    for (guint i = 0; i < pipeline->stages->len; i++) {
        job_at(schedule, i)->schedule = schedule;
        job_at(schedule, i)->stage = pipeline_stage(pipeline, i);
    }
    if (!pipeline->is_serial)
        handovers_reserve(pipeline, pipeline_stage(pipeline, 0), chip);
    if (handovers_take_ddr(pipeline, chip, error) && launch_ready(schedule, error))
        return schedule;
    schedule_free(schedule);
    return NULL;
}

bool schedule_generate(const Schedule *schedule, GError **error) {
    for (guint i = 0; i < schedule->pipeline->stages->len; i++) {
        const Job *job = &schedule->jobs[i];
        if (job->state == JOB_RUNNING && !arguments_generate(job->stage->plan, error))
            return pipeline_blame(schedule->pipeline, job->stage, error);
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
        if (schedule->jobs[i].state == JOB_RUNNING)
            g_string_append_printf(names, "%s%s", names->len ? "' or '" : "",
                                   schedule->jobs[i].stage->name);
    if (schedule->pipeline->is_listed && names->len)
        stage_blame(names->str, error);
}

Interval schedule_frame(const Schedule *schedule, int64_t frame) {
    Interval time = schedule->frames[frame];
    if (frame + 1 == schedule->pipeline->frames)
        time.end = schedule->chip->engine->end;
    return time;
}

void schedule_last_chain(const Schedule *schedule, Chain chain) {
    const Job *last = schedule->last;
    memcpy(chain, last->chain, sizeof last->chain);
    // Stores that no task waits for may still be on their way.
    chain[last->stage->index][CAUSE_DDR] += schedule->chip->engine->end - last->time.end;
}
