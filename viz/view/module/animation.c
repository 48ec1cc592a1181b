#include "viz/view/module/animation.h"

#include "viz/view/module/gif.h"
#include "viz/view/module/picture.h"
#include "viz/view/module/timeline.h"

#include <math.h>

// The last picture stays, so that its verdict can be read before the loop starts again.
enum { LAST_CENTISECONDS = 200 };

// A GIF counts whole hundredths of a second. Rounding the times, and not the delays, keeps the
// rate.
static int centiseconds_until(int picture, ViewOptions options) {
    return (int)lround(100.0 * picture / options.pictures_per_second);
}

bool animation_save(Scene *scene, ViewOptions options, GError **error) {
    g_autoptr(Gif) gif = gif_open(options.path, scene->width, scene->height, error);
    if (!gif)
        return false;
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width, scene->height);
    CycleSpan span = timeline_span(scene);
    Cycle last_cycle = MAX(MIN(span.to, history_end(scene->history)) - 1, span.from);
    int last = (int)fmax(rint(options.seconds * options.pictures_per_second), 1);
    scene->is_animated = true;
    for (int i = 0; i <= last; i++) {
        scene->cycle = span.from + llround((double)(last_cycle - span.from) * i / last);
        picture_draw(scene, surface);
        int delay = centiseconds_until(i + 1, options) - centiseconds_until(i, options);
        if (!gif_add(gif, surface, i == last ? LAST_CENTISECONDS : delay))
            break;
    }
    cairo_surface_destroy(surface);
    return gif_commit(gif, error);
}
