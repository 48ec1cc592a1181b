// The stages of a group that is to be fused, and which of them reads which.
#pragma once

#include "study/experiment/fusion/regions.h"
#include "study/experiment/stage/input_conversion.h"
#include "study/experiment/stage/stage.h"

enum { OUTSIDE = -1 };

typedef struct {
    const Stage *stage;
    // If set, this is not the stage's kernel, but the conversion of that input, just before it.
    const StageFile *converted;
    // For each input of its loop, the place in the chain of the stage that writes it, or OUTSIDE.
    int sources[TS_MAX_STRIP_INPUTS];
    uint64_t readers; // a bit for each place
    bool is_exported; // its output leaves the group
} ChainStage;

typedef struct {
    int count;
    ChainStage stages[MAX_STAGES]; // each after those that it reads
} Chain;

// Appends a stage. If it cannot be fused with those before it, says why.
bool chain_add(Chain *chain, const Stage *stage, bool is_exported, GError **error);
// Once all have been added: fails unless the last stage needs each of the others, and the
// readers of each output can share a room.
bool chain_expect_sound(const Chain *chain, GError **error);

// Of the stage's present plan.
static inline const ts_fusion *chain_fusion(const Chain *chain, int place) {
    const ChainStage *own = &chain->stages[place];
    return own->converted ? &own->converted->conversion->fusion : own->stage->plan->offer.fusion;
}

static inline const ts_strip_loop *chain_loop(const Chain *chain, int place) {
    return &chain_fusion(chain, place)->loop;
}

static inline ts_patch chain_output(const Chain *chain, int place) {
    return chain_loop(chain, place)->output.whole;
}

static inline const char *chain_name(const Chain *chain, int place) {
    return chain->stages[place].stage->name;
}

static inline const Machine *chain_machine(const Chain *chain) {
    return chain->stages[0].stage->plan->machine;
}

// Whether one of the stages that read this one's output turns it.
bool chain_is_turned(const Chain *chain, int place);
// Whether one of them takes its rows as running on from one to the next.
bool chain_is_reshaped(const Chain *chain, int place);
// Those that any of its stages has, and those between them.
Clusters chain_clusters(const Chain *chain);
