#include "study/experiment/pipeline/pace.h"

#include "models/parts/sensor.h"
#include "sim/text.h"
#include "study/experiment/stage/buffers.h"

#include <math.h>

typedef struct {
    const Stage *stage;
    const StageFile *file;
    Sensor *sensor;
} Feed;

struct Pace {
    const Pipeline *pipeline;
    Runtime *runtime;
    EndHandler wake;
    void *context;
    GArray *feeds;
    double arrival_cycles;  // from a frame's release to its last sample
    double interval_cycles; // between releases; 0 if frames do not wait for one
    Event release;
    int64_t released, started, ended; // frames
    Cycle starts[MAX_STAGES];         // a ring, of those that are under way
    Cycle last_latency;
    FrameTimes times;
};

static const Feed *feed_at(const Pace *pace, guint index) {
    return &g_array_index(pace->feeds, Feed, index);
}

static void wake_client(void *context) {
    Pace *pace = context;
    pace->wake(pace->context, &pace->runtime->engine->error);
}

// A product that is whole on paper may come out a hair above.
static Cycle cycle_at(double cycles) {
    return (Cycle)ceil(cycles * (1 - 1e-15));
}

static Cycle last_sample_of(const Pace *pace, int64_t frame) {
    return cycle_at((double)frame * pace->interval_cycles + pace->arrival_cycles);
}

static void start_sensors(const Pace *pace) {
    for (guint i = 0; i < pace->feeds->len; i++)
        sensor_start_frame(feed_at(pace, i)->sensor);
}

static void on_release(Event *event);

static void release_frame(Pace *pace) {
    start_sensors(pace);
    if (++pace->released < pace->pipeline->frames)
        engine_schedule(pace->runtime->engine, &pace->release,
                        cycle_at((double)pace->released * pace->interval_cycles), on_release);
}

static void on_release(Event *event) {
    Pace *pace = CONTAINER_OF(event, Pace, release);
    release_frame(pace);
    wake_client(pace);
}

static bool add_feed(Pace *pace, Stage *stage, const StageFile *file, GError **error) {
    const Pipeline *pipeline = pace->pipeline;
    const Argument *argument = file->argument->updated ? file->argument->updated : file->argument;
    ts_buffer *buffer = buffers_allocate(stage, argument, pace->runtime, error);
    if (!buffer)
        return pipeline_blame(pipeline, stage, error);
    SensorDef def = {buffer, file->bytes_per_second / machine_hertz(pipeline->machine), wake_client,
                     pace};
    Feed feed = {stage, file, sensor_new(pace->runtime->chip, def)};
    g_array_append_val(pace->feeds, feed);

    double cycles = (double)buffer->bytes / def.bytes_per_cycle;
    pace->arrival_cycles = fmax(pace->arrival_cycles, cycles);
    if (pipeline->period_cycles > 0 && cycles > pipeline->period_cycles * (1 + 1e-9))
        plan_note(stage->plan, file->mark,
                  "at its rate, the %s of input %s take %s, which is longer than the period",
                  text_bytes((double)buffer->bytes).chars, argument->spec->name,
                  text_seconds((double)buffer->bytes / file->bytes_per_second).chars);
    return true;
}

static bool add_feeds(Pace *pace, GError **error) {
    for (guint i = 0; !pace->pipeline->is_for_values_only && i < pace->pipeline->stages->len; i++) {
        Stage *stage = pipeline_stage(pace->pipeline, i);
        for (guint j = 0; j < stage->files->len; j++)
            if (stage_file_at(stage, j)->bytes_per_second > 0 &&
                !add_feed(pace, stage, stage_file_at(stage, j), error))
                return false;
    }
    return true;
}

static bool expect_within_limit(const Pace *pace, GError **error) {
    const Pipeline *pipeline = pace->pipeline;
    double cycles = (double)(pipeline->frames - 1) * pace->interval_cycles + pace->arrival_cycles;
    return cycles < (double)CYCLE_LIMIT ||
           mark_fail(pipeline->experiment->mark, error,
                     "at this period and these rates the frames take %.3g cycles to arrive, but a "
                     "run can have at most %.3g",
                     cycles, (double)CYCLE_LIMIT);
}

Pace *pace_new(const Pipeline *pipeline, Runtime *runtime, EndHandler wake, void *context,
               GError **error) {
    Pace *pace = g_new(Pace, 1);
    *pace =
        (Pace){pipeline, runtime, wake, context, .feeds = g_array_new(false, false, sizeof(Feed))};
    bool is_sound = add_feeds(pace, error);
    if (!pipeline->is_flat_out)
        pace->interval_cycles = fmax(pipeline->period_cycles, pace->arrival_cycles);
    if (!is_sound || !expect_within_limit(pace, error)) {
        pace_free(pace);
        return NULL;
    }
    if (pace->interval_cycles > 0)
        release_frame(pace);
    return pace;
}

void pace_free(Pace *pace) {
    g_array_unref(pace->feeds);
    g_free(pace);
}

// Only a strip loop is known to take its input by DMA alone.
static bool follows_rows(const Feed *feed) {
    const FusionOffer *offer = &feed->stage->plan->offer;
    for (int i = 0; offer->fusion && i < TS_MAX_STRIP_INPUTS; i++)
        if (offer->fusion->loop.inputs[i].whole.buffer == feed->file->argument->buffer)
            return offer->tasks == 0 || offer->tasks == feed->stage->plan->tasks->len;
    return false;
}

bool pace_lets_start(const Pace *pace, const Group *group, int64_t frame) {
    if (pace->interval_cycles == 0)
        return true;
    for (guint i = 0; i < pace->feeds->len; i++) {
        const Feed *feed = feed_at(pace, i);
        if (stage_is_among(feed->stage, group->members) && !follows_rows(feed) &&
            !sensor_has_delivered(feed->sensor, frame))
            return false;
    }
    return frame < pace->released;
}

void pace_bind(const Pace *pace, const Stage *stage, int64_t frame) {
    for (guint i = 0; pace->interval_cycles > 0 && i < pace->feeds->len; i++) {
        const Feed *feed = feed_at(pace, i);
        if (feed->stage == stage && follows_rows(feed))
            feed->file->argument->buffer->order = sensor_order(feed->sensor, frame);
    }
}

bool pace_start_frame(Pace *pace, int64_t frame, Cycle start) {
    if (frame < pace->started)
        return false;
    pace->starts[pace->started++ % MAX_STAGES] = start;
    // Flat out, a frame is worked on while a later one lands.
    if (pace->pipeline->is_flat_out)
        start_sensors(pace);
    return true;
}

// Whose last sample came before that cycle.
static int64_t frames_arrived(const Pace *pace, Cycle cycle) {
    double later_ones = ((double)cycle - 1 - pace->arrival_cycles) / pace->interval_cycles;
    return (int64_t)CLAMP(floor(later_ones) + 1, 0, (double)pace->pipeline->frames);
}

static void note_end(FrameTimes *times, bool is_first, Cycle latency, Cycle end) {
    if (is_first) {
        times->first_latency = latency;
        times->first_end = end;
    }
    times->longest_latency = MAX(times->longest_latency, latency);
    times->last_end = end;
}

void pace_end_frame(Pace *pace, Cycle end) {
    int64_t frame = pace->ended++;
    bool is_paced = pace->interval_cycles > 0;
    Cycle origin = is_paced ? last_sample_of(pace, frame) : pace->starts[frame % MAX_STAGES];
    pace->last_latency = MAX(end - origin, 0);
    note_end(&pace->times, frame == 0, pace->last_latency, end);
    if (is_paced)
        pace->times.backlog = MAX(pace->times.backlog, MAX(frames_arrived(pace, end) - frame, 1));
}

FrameTimes pace_times(const Pace *pace) {
    FrameTimes times = pace->times;
    // Stores that no task waits for may still be on their way.
    Cycle end = pace->runtime->engine->end;
    if (pace->feeds->len == 0)
        note_end(&times, pace->ended == 1, pace->last_latency + end - times.last_end, end);
    return times;
}

double pace_arrival_cycles(const Pace *pace) {
    return pace->arrival_cycles;
}
