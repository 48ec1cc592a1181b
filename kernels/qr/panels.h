// A Householder QR, a panel of columns at a time, of a matrix that stays in DDR. Every cluster
// factors the panel for itself, which spares a broadcast. The later columns are dealt to the
// clusters in slabs, and each PE reflects its own columns of a slab while the cluster's first PE
// has DMA put the last slab and get the next.
//
// A panel that is too tall for the scratchpad is taken in chunks of rows, each beneath the pivot
// rows as the last chunk left them.
#pragma once

#include "kernels/qr/householder.h"
#include "kernels/qr/schedules.h"

// The rows of a buffer from `first_row` on. Each is n elements long.
typedef struct {
    ts_buffer *buffer;
    int64_t first_row;
    int64_t batch_rows; // from one matrix of a batch to the next; 0 if all have the same room
} Matrix;

// One factorisation, of `rows` rows. It has the problem's columns.
typedef struct {
    Qr qr;
    Blocking blocking;
    int64_t rows, clusters;
    Matrix a, r, q;
    Matrix rest;         // what is left of a
    Matrix top_of_q;     // the triangle by which q is multiplied; with no buffer, the identity
    ts_buffer *saved;    // every step's y and v, for q
    ts_barrier *barrier; // of all its PEs
} Factorisation;

typedef struct {
    Team team;
    ts_buffer *slabs[2], *zeros;
} Cluster;

// A PE's part in a factorisation.
typedef struct {
    const Factorisation *problem;
    const Cluster *cluster;
    int64_t cluster_index; // among the factorisation's
    Member member;
} PanelPe;

// Of y, and of v.
static inline int64_t panels_panel_words(const Blocking *blocking, int64_t width) {
    return (blocking->panel + blocking->chunk) * blocking->panel * width;
}

int64_t panels_saved_words(const Factorisation *problem);

// Every PE of the job calls them. Each ends at the factorisation's barrier.
void panels_factor(ts_task *task, const PanelPe *pe);
void panels_form_q(ts_task *task, const PanelPe *pe);
