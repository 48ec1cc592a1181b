// The view's colours, as 0xRRGGBB.
#pragma once

#include "sim/engine/activity.h"

typedef uint32_t Colour;

enum {
    COLOUR_BACKGROUND = 0x10141b,
    COLOUR_PANEL = 0x1a202b,
    COLOUR_NODE = 0x222a38,
    COLOUR_TRACK = 0x2f394b,
    COLOUR_EMPTY = 0x161b24,
    COLOUR_TEXT = 0xf1f4f9,
    COLOUR_DIM_TEXT = 0xa3aec2,
    COLOUR_DARK_TEXT = 0x0c1016,
    COLOUR_SCRATCHPAD = 0x8fa5cf,
    COLOUR_ALARM = 0xff5c5c,
    COLOUR_DEADLINE = 0xfff3c4,
    COLOUR_FRAME_LANDING = 0x2b3d5c,
    COLOUR_FRAME_WAITING = 0x7a6230,
    COLOUR_FRAME_RUNNING = 0x3567b8,
    COLOUR_FRAME_LATE = 0xc22f35,
};

Colour palette_cause(Cause cause);
// Darker, so that lines stand out on it.
Colour palette_dim_cause(Cause cause);
// What a PE is doing, in a few words.
const char *palette_cause_label(Cause cause);
// From idle, 0, to full, 1.
Colour palette_load(double load);
Colour palette_mix(Colour from, Colour to, double share);

// Lists all that is drawn flat, and then enough shades for loads and the edges of letters, for a
// format with few colours. Returns how many it has listed.
int palette_list(Colour *colours, int most);
// It is only for comparing with another.
int palette_distance(Colour a, Colour b);
