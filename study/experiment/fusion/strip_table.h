// Which part of each stage's output every strip of a fused group is.
//
// A group is one or more loops. A loop takes a strip through its stages within one cluster, and its
// clusters share the strips out. A new loop starts where the clusters change, or where a corner
// turn would make a strip too large. Loops work a round at a time, such as one channel of a cube,
// and hand it on in a line buffer, which lies in the readers' scratchpads.
//
//     strips of rows      | fft, multiply 0 | fft, multiply 1 | fft, multiply 2 |
//                                           v                 v
//     line buffer                           | round 0         | round 1         |
//                                           v                 v
//     strips of columns                     | turn, cfar 0    | turn, cfar 1    |
//
// Everything follows backwards from the last stage's strips, by what each kernel says it needs.
#pragma once

#include "study/experiment/fusion/cutting.h"

// The choices that make a table.
typedef struct {
    uint64_t loop_ends; // a bit for the place of each loop's last stage
    StripShape shape;
    // In elements of the chain's largest tensor. A stage's `strip` overrides the first.
    int64_t strip_elements, round_elements;
} Cuts;

// A stage's part in a strip or in a round.
typedef struct {
    ts_region owned;    // these cover its output once
    ts_region computed; // with what its readers need of its neighbours', in whole cells
    ts_region held;     // with the zeros that they need around the output
    ts_region needs[TS_MAX_STRIP_INPUTS];
} StagePart;

typedef struct {
    int first, end; // places in the chain
    Clusters clusters;
    GArray *round_starts; // of int64_t: each round's first strip, and then the count of them all
} FusedLoop;

typedef struct {
    Chain chain;
    Cuts cuts;
    int64_t round_count;
    int loop_count;
    FusedLoop loops[MAX_STAGES];
    GArray *rounds[MAX_STAGES], *strips[MAX_STAGES]; // of StagePart, by place
} StripTable;

StripTable *strip_table_new(const Chain *chain, Cuts cuts, GError **error);
void strip_table_free(StripTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StripTable, strip_table_free)

// The elements of the largest tensor that a stage writes, or reads first.
int64_t strip_table_largest_tensor(const Chain *chain);

static inline const StagePart *strip_part(const StripTable *table, int place, int64_t strip) {
    return &g_array_index(table->strips[place], StagePart, strip);
}

static inline const StagePart *round_part(const StripTable *table, int place, int64_t round) {
    return &g_array_index(table->rounds[place], StagePart, round);
}

static inline int64_t loop_strip_count(const StripTable *table, const FusedLoop *loop) {
    return table->strips[loop->first]->len;
}

// The first few of its clusters, if there are too few strips for all.
static inline Clusters loop_busy_clusters(const StripTable *table, const FusedLoop *loop) {
    return (Clusters){loop->clusters.first,
                      (int)MIN(loop->clusters.count, loop_strip_count(table, loop))};
}

static inline ts_span loop_strips_of_round(const FusedLoop *loop, int64_t round) {
    const int64_t *starts = &g_array_index(loop->round_starts, int64_t, round);
    return (ts_span){starts[0], starts[1] - starts[0]};
}

// Whether any stage of the loop reads the output of the stage at that place.
bool loop_reads(const StripTable *table, const FusedLoop *loop, int place);
const FusedLoop *strip_table_loop_of(const StripTable *table, int place);
// The last later loop that reads the stage's output, or NULL if it needs no line buffer.
const FusedLoop *strip_table_last_reader(const StripTable *table, int place);

typedef struct {
    const FusedLoop *loop;
    int64_t round, strip;
} FusedStep;

// What a cluster does, in order, as an array of FusedStep. Each loop is a round behind the one
// before, so that its line buffer has long been filled when its turn comes.
GArray *strip_table_steps(const StripTable *table, int cluster);
