#include "viz/view/module/palette.h"

#include <glib.h>
#include <math.h>
#include <string.h>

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

Colour palette_dim_cause(Cause cause) {
    return palette_mix(palette_cause(cause), COLOUR_PANEL, 0.22);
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

// Between the two, and without either.
static void add_shades(GArray *list, Colour from, Colour to, int count) {
    for (int i = 1; i <= count; i++)
        g_array_append_vals(list, &(Colour){palette_mix(from, to, i / (count + 1.0))}, 1);
}

int palette_list(Colour *colours, int most) {
    enum { LOAD_STEPS = 24, TEXT_SHADES = 10, OTHER_SHADES = 3 };
    static const Colour flat[] = {
        COLOUR_BACKGROUND,    COLOUR_PANEL,         COLOUR_NODE,       COLOUR_TRACK,
        COLOUR_EMPTY,         COLOUR_TEXT,          COLOUR_DIM_TEXT,   COLOUR_DARK_TEXT,
        COLOUR_SCRATCHPAD,    COLOUR_ALARM,         COLOUR_DEADLINE,   COLOUR_FRAME_LANDING,
        COLOUR_FRAME_WAITING, COLOUR_FRAME_RUNNING, COLOUR_FRAME_LATE,
    };
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Colour));
    g_array_append_vals(list, flat, G_N_ELEMENTS(flat));
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        g_array_append_vals(list, (Colour[]){palette_cause(cause), palette_dim_cause(cause)}, 2);
    for (int i = 1; i <= LOAD_STEPS; i++)
        g_array_append_vals(list, &(Colour){palette_load((double)i / LOAD_STEPS)}, 1);

    add_shades(list, COLOUR_PANEL, COLOUR_DIM_TEXT, TEXT_SHADES);
    add_shades(list, COLOUR_DIM_TEXT, COLOUR_TEXT, OTHER_SHADES);
    add_shades(list, COLOUR_PANEL, COLOUR_ALARM, OTHER_SHADES);
    add_shades(list, COLOUR_FRAME_RUNNING, COLOUR_TEXT, OTHER_SHADES);
    add_shades(list, COLOUR_FRAME_LATE, COLOUR_TEXT, OTHER_SHADES);
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        add_shades(list, palette_cause(cause), COLOUR_DARK_TEXT, OTHER_SHADES);

    int count = MIN((int)list->len, most);
    memcpy(colours, list->data, (size_t)count * sizeof(Colour));
    return count;
}

int palette_distance(Colour a, Colour b) {
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int difference = (int)(a >> shift & 0xff) - (int)(b >> shift & 0xff);
        sum += difference * difference;
    }
    return sum;
}
