// The two schedules of the data-parallel QR. Matrices that fit a scratchpad can go through the
// strip loop whole, and any matrix can stay in DDR and be factored by panels.
#pragma once

#include "kernels/qr/qr.h"

// ---- Strips ----

typedef struct {
    int64_t team, teams; // the PEs that share a matrix, and how many such there are in all
    int64_t matrices;    // in a strip
    int64_t buffers;
} StripLayout;

// Of the scratchpad, for one team.
int64_t qr_strip_words(const Qr *qr, const StripLayout *layout);
void qr_plan_strips(ts_plan *plan, const StripLayout *layout);

// ---- Panels ----

enum { PANELS_ZERO_WORDS = 256 };

typedef struct {
    int64_t members, buffers;
    int64_t panel, slab; // columns
    int64_t chunk;       // rows
} Blocking;

typedef struct {
    Blocking blocking;
    int64_t crews, clusters; // each crew has that many clusters, and one matrix at a time
    bool has_bands;
} PanelLayout;

// Of a panel with one PE's columns of a slab.
static inline int64_t blocking_products(const Blocking *blocking) {
    return blocking->panel * ts_divide_up(blocking->slab, blocking->members);
}

// Complex products have four parts each. Real ones need only the row of a Sharer.
static inline int64_t blocking_part_words(const Blocking *blocking, int64_t width) {
    return width == 2 ? 4 * blocking_products(blocking) : blocking->panel;
}

void qr_plan_panels(ts_plan *plan, const PanelLayout *layout);
