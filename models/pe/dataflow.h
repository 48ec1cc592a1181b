// The graph of the operations that tasks execute, for measuring W. It needs the strict engine.
//
// While it is recorded, a word that depends on an input holds the number of its node, in the spare
// bits of a NaN. Memories, channels and DMA move it like any other, and constants stay as they are.
#pragma once

#include "models/pe/pe.h"

#include <string.h>

// The quiet NaNs of both signs, but for the two that arithmetic itself makes.
enum {
    DATAFLOW_NODES_OF_A_SIGN = (1 << 22) - 1,
    DATAFLOW_MAX_NODES = 2 * DATAFLOW_NODES_OF_A_SIGN
};

typedef struct {
    ts_op op;          // TS_MOVE for an input
    float value;       // which decides the kernel's branches
    float operands[3]; // words: constants, or earlier nodes
} DataflowNode;

typedef struct Dataflow {
    GArray *nodes;      // inputs first
    int64_t operations; // that went through it, on constants too
    bool is_full;       // a task was stopped for want of node numbers
} Dataflow;

Dataflow *dataflow_new(void);
void dataflow_free(Dataflow *dataflow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataflow, dataflow_free)

// These return the word that stands for the result. There must be room for an input.
float dataflow_add_input(Dataflow *dataflow, float value);
float dataflow_apply(ts_task *task, ts_op op, float a, float b, float c);

// The node that a word stands for, or -1 if it is a constant.
static inline int64_t dataflow_node_of(const Dataflow *dataflow, float word) {
    uint32_t bits;
    memcpy(&bits, &word, sizeof bits);
    if ((bits & 0x7fffffff) <= 0x7fc00000)
        return -1;
    int64_t node = (int64_t)(bits & 0x3fffff) - 1 + (bits >> 31 ? DATAFLOW_NODES_OF_A_SIGN : 0);
    return node < dataflow->nodes->len ? node : -1;
}

static inline const DataflowNode *dataflow_at(const Dataflow *dataflow, int64_t node) {
    return &g_array_index(dataflow->nodes, DataflowNode, node);
}

static inline float dataflow_value(const Dataflow *dataflow, float word) {
    int64_t node = dataflow_node_of(dataflow, word);
    return node < 0 ? word : dataflow_at(dataflow, node)->value;
}
