// A cluster's DMA engine, of which each network has one. Its threads take jobs from one queue, and
// cut them into packets that are read from one memory, cross the NoC, and are written to another.
#pragma once

#include "models/parts/chip.h"
#include "models/parts/dma_job.h"

// The task pays for issuing the job, and waits if the queue is full.
void dma_issue(Chip *chip, int cluster, Task *task, DmaJob *job);
// The same for one that was issued earlier, and has waited for its data. No task stalls for it.
void dma_enqueue(Chip *chip, int cluster, DmaJob *job);

// Threads that are idle forget which of them has rested longest.
void dma_start_frame(Chip *chip);
void dma_snapshot(const Chip *chip, Snapshot *snapshot);
