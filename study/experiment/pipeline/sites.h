// A pipeline as a partitioning problem. A site is the clusters of some stage, or the whole machine;
// each stage runs at one, and each hand-over lies at one.
#pragma once

#include "study/experiment/pipeline/pipeline.h"
#include "study/partition/homes.h"

typedef struct {
    int of_stages[MAX_STAGES];
    int *of_handovers;
} Siting;

typedef struct {
    Storage storage; // its items are the hand-overs, and its clusters are the sites
    const Pipeline *pipeline;
    Clusters sites[MAX_STAGES + 1];
    int given[MAX_STAGES]; // the site of each stage, as the experiment has it
    int64_t *bytes;        // of each hand-over; 0 for one that goes through DDR
} Sites;

Sites *sites_new(const Pipeline *pipeline);
void sites_free(Sites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sites, sites_free)

// What the stage writes or reads of the hand-over, taking each byte once for each input that it is.
double sites_traffic(const Sites *sites, int stage, int handover);
// The share of that which stays in its cluster, if rows are dealt out in order at both sites.
double sites_locality(const Sites *sites, int stage_site, int handover_site);
double sites_remote_bytes(const Sites *sites, const Siting *siting);

// Whether the experiment says how many clusters the stage has, and leaves open which.
bool sites_is_movable(const Sites *sites, int stage);
// Whether it can move there and still overlap in time with just the same stages.
bool sites_may_move(const Sites *sites, const Siting *siting, int stage, int site);
