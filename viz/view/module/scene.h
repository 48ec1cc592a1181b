// All that decides a picture: the history, the cycle, and how the user is looking at the machine.
#pragma once

#include "viz/view/module/floor.h"

typedef struct {
    enum { PICK_NOTHING, PICK_TILE, PICK_PART, PICK_SCRATCHPAD } kind;
    int index;
} Pick;

typedef struct {
    const History *history;
    Floor floor;
    Cycle cycle;
    CycleSpan span;   // that the user has chosen; timeline_span gives what is visible
    bool is_animated; // it shows nothing after the cycle, and no keys
    Pick pick;

    char status[128]; // what the player is doing

    double zoom; // 1 shows the whole machine
    Point pan;   // from the middle of the floor, in its units

    int width, height;                                                   // in pixels
    double scale;                                                        // pixels to a point
    Box page, header, machine, timeline, chart, legend, inspector, keys; // in points
} Scene;

void scene_init(Scene *scene, const History *history, int width, int height);
void scene_clear(Scene *scene);
void scene_resize(Scene *scene, int width, int height);

// Points to a unit of the floor.
double scene_unit(const Scene *scene);
// Where the floor's origin is on the page.
Point scene_origin(const Scene *scene);
// Keeps what is at that point of the page where it is.
void scene_zoom(Scene *scene, Point at, double factor);
void scene_pan(Scene *scene, Point by);
Pick scene_pick(const Scene *scene, Point at);
// "cluster 2, PE 5", "link3>4". The caller frees it.
char *scene_pick_name(const Scene *scene, Pick pick);
