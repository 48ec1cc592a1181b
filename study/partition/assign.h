// Partitions a program's computation: gives each operation a cluster, region by region.
#pragma once

#include "study/partition/schedule.h"

typedef struct {
    ClusterId *clusters; // of each operation
    int64_t cycles, moves;
} Assignment;

typedef struct Assigner Assigner;

Assigner *assigner_new(const Program *program, const Target *target);
void assigner_free(Assigner *assigner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assigner, assigner_free)

void assignment_free(Assignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assignment, assignment_free)

// With one memory that all clusters share. The search starts at `start`, or if that is NULL with
// everything in one cluster, and the result is no worse.
Assignment *assign_unified(Assigner *assigner, const Assignment *start);
// With each load and store locked to the cluster that `homes` gives its group. The search
// also tries from `start`, if that is given; it must keep to the homes. A placement is searched
// only the first time that it is asked for.
Assignment *assign_around(Assigner *assigner, const int *homes, const Assignment *start);
// Leaves all else where `start` has it, and sends the loads and stores to their homes.
Assignment *assign_remote(Assigner *assigner, const Assignment *start, const int *homes);

// The edges of the data flow, as an array of Tie weighted by their counts, the heaviest first.
const GArray *assigner_flow(const Assigner *assigner);
int64_t assigner_work(const Assigner *assigner);
