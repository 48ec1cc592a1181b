#include "viz/trace/events.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static void write_string(FILE *stream, const char *text) {
    // Nearly all are the names of counters, and there are millions.
    if (!text[strspn(text, "abcdefghijklmnopqrstuvwxyz_0123456789.>")]) {
        putc_unlocked('"', stream);
        fputs_unlocked(text, stream);
        putc_unlocked('"', stream);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    json_dumpf(string, stream, JSON_ENCODE_ANY);
    json_decref(string);
}

Events events_begin(FILE *stream, const char *title, double clock_mhz) {
    fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"title\":", stream);
    write_string(stream, title);
    fprintf(stream, ",\"clock_mhz\":%.17g},\"traceEvents\":[\n", clock_mhz);
    return (Events){stream, 1000 / clock_mhz};
}

static void open_event(const Events *events, Track track, char phase, const char *name) {
    fprintf(events->stream, "{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase, track.process,
            track.thread);
    write_string(events->stream, name);
}

void events_name(const Events *events, Track track, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    open_event(events, track, 'M', track.thread ? "thread_name" : "process_name");
    fputs(",\"args\":{\"name\":", events->stream);
    write_string(events->stream, name);
    fputs("}},\n", events->stream);
    open_event(events, track, 'M', track.thread ? "thread_sort_index" : "process_sort_index");
    fprintf(events->stream, ",\"args\":{\"sort_index\":%d}},\n",
            track.thread ? track.thread : track.process);
}

// Perfetto keeps whole nanoseconds. Rounding the two ends of each slice, and not its length, keeps
// slices that touch from overlapping.
static long long nanoseconds(const Events *events, double cycle) {
    return llround(fmin(cycle * events->nanoseconds_per_cycle, 9e18));
}

static void close_event(const Events *events, const char *category, double cycle,
                        const char *values) {
    long long time = nanoseconds(events, cycle);
    fprintf(events->stream, ",\"cat\":\"%s\",\"ts\":%lld.%03lld%s%s},\n", category, time / 1000,
            time % 1000, values ? ",\"args\":" : "", values ? values : "");
}

void events_slice(const Events *events, Track track, const char *category, const char *name,
                  double start, double end, const char *values) {
    long long length = nanoseconds(events, end) - nanoseconds(events, start);
    open_event(events, track, 'X', name);
    fprintf(events->stream, ",\"dur\":%lld.%03lld", length / 1000, length % 1000);
    close_event(events, category, start, values);
}

void events_point(const Events *events, Track track, char phase, const char *category,
                  const char *name, double cycle, const char *values) {
    open_event(events, track, phase, name);
    close_event(events, category, cycle, values);
}

void events_end(const Events *events, double cycle) {
    long long time = nanoseconds(events, cycle);
    open_event(events, (Track){1, 0}, 'i', "end");
    fprintf(events->stream, ",\"cat\":\"run\",\"s\":\"g\",\"ts\":%lld.%03lld}\n]}\n", time / 1000,
            time % 1000);
}
