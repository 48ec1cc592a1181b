// frames FILE WIDTH HEIGHT CYCLE [KEY=VALUE...] plays an experiment to a cycle, and then prints the
// median and the longest CPU time, in milliseconds, that drawing each of the next frames takes.
#include "study/experiment/file.h"
#include "viz/recorder/recorder.h"
#include "viz/view/module/picture.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 101 };

static double cpu_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_frames(Feed *feed, int width, int height, Cycle first) {
    Scene scene;
    scene_init(&scene, feed->history, width, height);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    // The first frame loads the fonts.
    picture_draw(&scene, surface);
    double times[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        scene.cycle = first + i * (1 + first / 1000);
        feed->advance(feed, scene.cycle + 1, 0);
        double start = cpu_milliseconds();
        picture_draw(&scene, surface);
        times[i] = cpu_milliseconds() - start;
    }
    qsort(times, FRAMES, sizeof times[0], compare);
    printf("%.3f %.3f\n", times[FRAMES / 2], times[FRAMES - 1]);
    cairo_surface_destroy(surface);
    scene_clear(&scene);
}

int main(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) experiment =
        count >= 5 ? experiment_read(arguments[1], arguments + 5, &error) : NULL;
    g_autoptr(Run) run = experiment ? run_new(experiment, (RunOptions){0}, &error) : NULL;
    g_autoptr(Recorder) recorder = run ? recorder_new(run, &error) : NULL;
    if (!recorder) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: frames FILE WIDTH HEIGHT CYCLE");
        return 2;
    }
    time_frames(recorder_feed(recorder), (int)strtol(arguments[2], NULL, 10),
                (int)strtol(arguments[3], NULL, 10), strtoll(arguments[4], NULL, 10));
    return 0;
}
