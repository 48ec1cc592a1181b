#include "viz/recorder/recorder.h"

#include "sim/arithmetic.h"
#include "sim/engine/deadlock.h"
#include "study/experiment/report.h"
#include "viz/recorder/forecast.h"
#include "viz/recorder/meter.h"
#include "viz/recorder/prologue.h"

#include <inttypes.h>
#include <math.h>

enum { SLICE_MICROSECONDS = 20000 };

struct Recorder {
    Feed feed;
    History history;
    Run *run;
    TaskLabels *labels;
    Meter *meter;
    Forecast *forecast;
    Cycle quick_stride; // about as many cycles as the host simulates in a slice
    EngineState state;
    GError *error;
};

static void record_at(Recorder *recorder, Cycle cycle) {
    if (cycle > history_end(&recorder->history))
        history_add(&recorder->history, meter_read(recorder->meter, cycle));
}

static bool is_deadlocked(Engine *engine) {
    return engine->unfinished > 0 && g_str_has_prefix(engine->error->message, "deadlock");
}

static void note_waiters(Recorder *recorder) {
    GArray *tiles = recorder->history.waiters;
    g_autoptr(GPtrArray) chain = deadlock_waiters(recorder->run->runtime->engine);
    const Task *last = chain->pdata[chain->len - 1];
    if (last->obstacle->blocker && last->obstacle->blocker(last->obstacle, last))
        g_ptr_array_add(chain, (void *)last->obstacle->blocker(last->obstacle, last));
    for (guint i = 0; i < chain->len; i++)
        g_array_append_val(tiles, labels_of_task(recorder->labels, chain->pdata[i])->tile);
}

static void note_failure(Recorder *recorder, Cycle aim) {
    Engine *engine = recorder->run->runtime->engine;
    recorder->history.state = HISTORY_FAILED;
    recorder->history.fault = g_strdup(recorder->error->message);
    if (!engine->error || !is_deadlocked(engine)) {
        record_at(recorder, aim);
        return;
    }
    note_waiters(recorder);
    // One cycle more shows what each task is left waiting for.
    Cycle end = MAX(engine->end, history_end(&recorder->history));
    meter_aim(recorder->meter, MAX(aim, end + 1));
    record_at(recorder, end);
    record_at(recorder, end + 1);
}

static const char *verdict_of(const Figures *figures) {
    if (check_has_failed(&figures->check))
        return "WRONG RESULT";
    if (deadline_is_missed(&figures->deadline))
        return "deadline missed";
    if (figures_fall_behind(figures))
        return "falls behind";
    return check_has_passed(&figures->check) ? "verified" : "not checked";
}

static void note_finish(Recorder *recorder) {
    History *history = &recorder->history;
    Cycle end = MAX(recorder->run->runtime->engine->end, 1);
    meter_aim(recorder->meter, end);
    record_at(recorder, end);
    g_autoptr(Report) report = report_new(recorder->run);
    history->state = HISTORY_FINISHED;
    history->has_passed = !figures_show_failure(&report->figures);
    history->efficiency = isfinite(report->figures.efficiency) ? report->figures.efficiency : NAN;
    history->verdict = verdict_of(&report->figures);
}

static void step_to(Recorder *recorder, Cycle aim) {
    meter_aim(recorder->meter, aim);
    recorder->state = run_until(recorder->run, aim, &recorder->error);
    if (recorder->state == ENGINE_PAUSED)
        record_at(recorder, aim);
    else if (recorder->state == ENGINE_FINISHED)
        note_finish(recorder);
    else
        note_failure(recorder, aim);
}

static void advance(Feed *feed, Cycle cycle, gint64 deadline) {
    Recorder *recorder = CONTAINER_OF(feed, Recorder, feed);
    History *history = &recorder->history;
    while (history->state == HISTORY_GROWING && history_end(history) < cycle) {
        gint64 start = g_get_monotonic_time();
        if (deadline && start > deadline)
            break;
        // Records much closer together than the history can keep would only slow the run.
        Cycle now = history_end(history),
              stride = MIN(1 + 8 * now / history_room(history), cycle - now);
        if (deadline)
            stride = MIN(stride, recorder->quick_stride);
        step_to(recorder, now + stride);
        bool was_quick = g_get_monotonic_time() - start < SLICE_MICROSECONDS;
        recorder->quick_stride =
            was_quick ? MAX(recorder->quick_stride, 2 * stride) : stride - stride / 4;
    }
    if (history->state != HISTORY_GROWING)
        history->expected_end = history_end(history);
    else if (recorder->forecast)
        history->expected_end = forecast_end(recorder->forecast);
}

Recorder *recorder_new(Run *run, GError **error) {
    const Machine *machine = run->machine;
    int64_t size =
        MAX(machine->clusters * machine->pes_per_cluster, machine->noc.columns * machine->noc.rows);
    if (size > RECORDER_MOST_TILES) {
        mark_fail(node_get(run->experiment, "machine")->mark, error,
                  "the view shows up to %d tiles, but this machine has %" PRId64
                  " (run --trace has no such limit)",
                  RECORDER_MOST_TILES, size);
        return NULL;
    }
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){.feed = {&recorder->history, advance},
                           .history = prologue_of(run),
                           .run = run,
                           .labels = labels_new(run->runtime),
                           .quick_stride = 1,
                           .state = ENGINE_PAUSED};
    recorder->meter = meter_new(run, recorder->labels, &recorder->history);
    history_add(&recorder->history, meter_read(recorder->meter, 0));
    return recorder;
}

void recorder_free(Recorder *recorder) {
    g_clear_pointer(&recorder->forecast, forecast_free);
    meter_free(recorder->meter);
    labels_free(recorder->labels);
    g_clear_error(&recorder->error);
    history_clear(&recorder->history);
    g_free(recorder);
}

void recorder_forecast(Recorder *recorder) {
    recorder->forecast = forecast_start(recorder->run);
}

Feed *recorder_feed(Recorder *recorder) {
    return &recorder->feed;
}

EngineState recorder_outcome(const Recorder *recorder, GError **error) {
    if (recorder->error)
        g_propagate_error(error, g_error_copy(recorder->error));
    return recorder->state;
}
