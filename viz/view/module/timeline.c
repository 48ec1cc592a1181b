#include "viz/view/module/timeline.h"

#include <math.h>

Cycle timeline_end(const Scene *scene) {
    const History *history = scene->history;
    Cycle end = MAX(MAX(history->expected_end, history_end(history)), 1);
    if (!history->expected_end || !history->has_deadline || history->frames->len == 0)
        return end;
    Cycle deadline = history_deadline(history, history->frames->len - 1);
    // One further off would leave the run little room.
    return deadline <= 2 * end ? MAX(end, deadline) : end;
}

CycleSpan timeline_span(const Scene *scene) {
    CycleSpan span = scene->span;
    Cycle end = timeline_end(scene);
    // It may have been chosen before the run's length was known.
    if (scene->history->expected_end && span.from >= end)
        return (CycleSpan){0, end};
    if (span.to == CYCLE_NEVER)
        span.to = MAX(end, span.from + 1);
    return span;
}

double timeline_x(const Scene *scene, double cycle) {
    CycleSpan span = timeline_span(scene);
    return scene->chart.x + scene->chart.width * (cycle - (double)span.from) / span_length(span);
}

double timeline_cycle_at(const Scene *scene, double x) {
    CycleSpan span = timeline_span(scene);
    return (double)span.from + span_length(span) * (x - scene->chart.x) / scene->chart.width;
}

Box timeline_box(const Scene *scene, CycleSpan cycles, double top, double height) {
    CycleSpan span = timeline_span(scene);
    double left = timeline_x(scene, (double)MAX(cycles.from, span.from));
    double right = timeline_x(scene, (double)MIN(cycles.to, span.to));
    return (Box){left, top, fmax(right - left, 0), height};
}

// As near to `from` as the timeline's ends allow.
static void show_cycles(Scene *scene, double from, double length) {
    double end = (double)timeline_end(scene);
    if (length >= end) {
        scene->span = WHOLE_RUN;
        return;
    }
    scene->span.from = llround(CLAMP(from, 0, end - length));
    scene->span.to = scene->span.from + llround(length);
}

void timeline_zoom(Scene *scene, double cycle, double factor) {
    CycleSpan span = timeline_span(scene);
    double share = CLAMP((cycle - (double)span.from) / span_length(span), 0, 1);
    double length = fmax(span_length(span) / factor, TIMELINE_LEAST_CYCLES);
    show_cycles(scene, (double)span.from + share * (span_length(span) - length), length);
}

void timeline_pan(Scene *scene, double share) {
    CycleSpan span = timeline_span(scene);
    show_cycles(scene, (double)span.from + share * span_length(span), span_length(span));
}

void timeline_reveal(Scene *scene, Cycle cycle) {
    CycleSpan span = timeline_span(scene);
    // A little of what led up to it stays in sight.
    if (!span_holds(scene->span, cycle))
        show_cycles(scene, (double)cycle - span_length(span) / 10, span_length(span));
}
