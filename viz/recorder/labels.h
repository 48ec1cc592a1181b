// Who each of the engine's tasks is, and where it runs.
#pragma once

#include "study/experiment/run.h"
#include "viz/recorder/history.h"

typedef struct TaskLabels TaskLabels;

TaskLabels *labels_new(const Runtime *runtime);
void labels_free(TaskLabels *labels);

// It lasts as long as the labels.
const TaskLabel *labels_of_task(TaskLabels *labels, const Task *task);

int labels_tile(const ts_task *task);
// Edge ports count as tiles.
int labels_tile_count(const Machine *machine);
PartKind labels_part_kind(const Resource *resource);
// "matmul on coolidge". The text is interned.
const char *labels_title(const Run *run);
