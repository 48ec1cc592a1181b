// What the keys and the mouse do.
#pragma once

#include "viz/view/module/player.h"
#include "viz/view/module/scene.h"

#include <SDL_events.h>

typedef enum { DRAG_NOTHING, DRAG_CLICK, DRAG_MACHINE, DRAG_CURSOR, DRAG_TIMELINE } Drag;

typedef struct {
    Scene *scene;
    Player *player;
    bool wants_to_close;
    char notice[96]; // such as where a picture was saved, until the next key or click
    bool has_shift;  // as of the event in hand; SDL's own state may be some events ahead
    Drag drag;
    Point pointer, pressed_at; // in points
    CycleSpan pressed_span;    // the timeline's, when the button was pressed
} Controls;

void controls_handle(Controls *controls, const SDL_Event *event);
