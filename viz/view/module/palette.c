#include "viz/view/module/palette.h"

#include <math.h>

// Work is green, waits for memory are warm, and waits for other PEs are cool.
static const struct {
    Colour colour;
    const char *label;
} causes[CAUSE_COUNT] = {
    [CAUSE_COMPUTE] = {0x3fd68f, "computes"},
    [CAUSE_OVERHEAD] = {0xb9e8c9, "overhead"},
    [CAUSE_MEMORY] = {0xf2dc6b, "loads and stores"},
    [CAUSE_BANK_CONFLICT] = {0xf78fc8, "waits for a bank"},
    [CAUSE_DDR] = {0xe5484d, "waits for DDR"},
    [CAUSE_DMA] = {0xf7923a, "waits for DMA"},
    [CAUSE_RECEIVE] = {0x4a86e8, "waits to receive"},
    [CAUSE_SEND] = {0xa982f0, "waits to send"},
    [CAUSE_BARRIER] = {0x62d0e8, "waits at a barrier"},
    [CAUSE_IDLE] = {0x465064, "idle"},
};

Colour palette_cause(Cause cause) {
    return causes[cause].colour;
}

const char *palette_cause_label(Cause cause) {
    return causes[cause].label;
}

Colour palette_mix(Colour from, Colour to, double share) {
    Colour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double start = from >> shift & 0xff, end = to >> shift & 0xff;
        mixed |= (Colour)lround(start + share * (end - start)) << shift;
    }
    return mixed;
}

Colour palette_load(double load) {
    static const Colour stops[] = {0x66789c, 0xb4c6e4, 0xfff3c4, 0xffb35c, 0xff5c5c};
    if (!(load > 0))
        return COLOUR_TRACK;
    double place = fmin(load, 0.999) * (G_N_ELEMENTS(stops) - 1);
    return palette_mix(stops[(int)place], stops[(int)place + 1], place - floor(place));
}
