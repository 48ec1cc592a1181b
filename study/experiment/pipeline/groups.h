// Makes groups of a pipeline's stages, and puts the groups in the order in which they run.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// The stages as a chain to be fused. If they cannot be, says why.
bool groups_chain(const Pipeline *pipeline, uint64_t members, Chain *chain, GError **error);
// What the user has said of the tensors within a group must hold. Ask before the hand-overs are
// settled, which may put in DDR what also leaves the group.
bool groups_expect_free_to_fuse(const Pipeline *pipeline, uint64_t members, GError **error);
// Puts one group of these stages in the place of all that they were in. Fails, and changes nothing,
// if some other stage would have to run between two of them.
bool groups_join(Pipeline *pipeline, uint64_t members, GError **error);
// The group for each stage alone.
void groups_reset(Pipeline *pipeline);

// Of the whole run, from the groups' estimates.
double groups_estimate_cycles(const Pipeline *pipeline);
