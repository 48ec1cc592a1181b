// Who each of the engine's tasks is, and where it runs.
#pragma once

#include "study/run.h"
#include "study/watch/history.h"

typedef struct Cast Cast;

Cast *cast_new(const Run *run);
void cast_free(Cast *cast);

// The actor lasts as long as the cast.
const Actor *cast_actor(Cast *cast, const Task *task);

int cast_tile(const ts_task *task);
// Edge ports count as tiles.
int cast_tile_count(const Machine *machine);
PartKind cast_part_kind(const Resource *resource);
// "matmul on coolidge". The text is interned.
const char *cast_title(const Run *run);
