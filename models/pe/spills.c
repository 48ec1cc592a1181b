#include "models/pe/spills.h"

#include "sim/arithmetic.h"

enum { NEVER = G_MAXINT };

typedef struct {
    int next_use;
    bool is_held, is_in_memory;
} Residence;

typedef struct {
    const PeSpec *pe;
    Instruction *body;
    Residence *values;
    GArray *held; // of int: the values that are in registers
    int64_t taken;
    // For each instruction's operands, the next instruction that needs the same value.
    int (*later_uses)[INSTRUCTION_MAX_OPERANDS];
} Allocator;

// One from the iteration before is counted at the end of the body, where it is kept.
static int operand_of(const Instruction *body, int index, int k) {
    return body[index].operands[k] < index ? body[index].operands[k] : NO_OPERAND;
}

static void find_uses(Allocator *allocator, int length) {
    const Instruction *body = allocator->body;
    for (int i = 0; i < length; i++)
        allocator->values[i] = (Residence){.next_use = body[i].is_kept ? length : NEVER,
                                           .is_in_memory = body[i].kind == INSTRUCTION_MOVE &&
                                                           body[i].operands[0] == NO_OPERAND};
    for (int i = length - 1; i >= 0; i--) {
        for (int k = INSTRUCTION_MAX_OPERANDS - 1; k >= 0; k--) {
            int operand = operand_of(body, i, k);
            if (operand == NO_OPERAND)
                continue;
            allocator->later_uses[i][k] = allocator->values[operand].next_use;
            allocator->values[operand].next_use = i;
        }
    }
}

static int64_t accesses_for(const Allocator *allocator, int value) {
    const PeSpec *pe = allocator->pe;
    return divide_up(allocator->body[value].registers * pe->register_bytes, pe->access_bytes);
}

static void release(Allocator *allocator, guint place) {
    int value = g_array_index(allocator->held, int, place);
    allocator->values[value].is_held = false;
    allocator->taken -= allocator->body[value].registers;
    g_array_remove_index_fast(allocator->held, place);
}

static guint needed_last(const Allocator *allocator) {
    const int *held = &g_array_index(allocator->held, int, 0);
    guint last = 0;
    for (guint i = 1; i < allocator->held->len; i++)
        if (allocator->values[held[i]].next_use > allocator->values[held[last]].next_use)
            last = i;
    return last;
}

// Finds the value its registers, for instruction `at`.
static void hold(Allocator *allocator, int value, int at) {
    int64_t needed = allocator->body[value].registers;
    while (allocator->held->len && allocator->taken + needed > allocator->pe->registers) {
        guint place = needed_last(allocator);
        int victim = g_array_index(allocator->held, int, place);
        Residence *state = &allocator->values[victim];
        if (state->next_use != NEVER && !state->is_in_memory)
            allocator->body[at].spills += accesses_for(allocator, victim);
        state->is_in_memory = true;
        release(allocator, place);
    }
    allocator->values[value].is_held = true;
    allocator->taken += needed;
    g_array_append_val(allocator->held, value);
}

static void allocate(Allocator *allocator, int at) {
    for (int k = 0; k < INSTRUCTION_MAX_OPERANDS; k++) {
        int operand = operand_of(allocator->body, at, k);
        if (operand == NO_OPERAND || allocator->values[operand].is_held ||
            !allocator->body[operand].registers)
            continue;
        allocator->body[at].reloads += accesses_for(allocator, operand);
        hold(allocator, operand, at);
    }
    for (int k = 0; k < INSTRUCTION_MAX_OPERANDS; k++) {
        int operand = operand_of(allocator->body, at, k);
        if (operand != NO_OPERAND)
            allocator->values[operand].next_use = allocator->later_uses[at][k];
    }
    if (allocator->body[at].registers)
        hold(allocator, at, at);
}

// The most registers that are in use at once.
static int64_t pressure_of(const Instruction *body, int length) {
    g_autofree bool *is_live = g_new(bool, (size_t)length);
    int64_t live = 0;
    for (int i = 0; i < length; i++) {
        is_live[i] = body[i].is_kept;
        live += is_live[i] ? body[i].registers : 0;
    }
    int64_t most = live;
    for (int i = length - 1; i >= 0; i--) {
        live -= is_live[i] ? body[i].registers : 0;
        for (int k = 0; k < INSTRUCTION_MAX_OPERANDS; k++) {
            int operand = operand_of(body, i, k);
            if (operand == NO_OPERAND || is_live[operand])
                continue;
            is_live[operand] = true;
            live += body[operand].registers;
        }
        most = MAX(most, live);
    }
    return most;
}

void spills_add(const PeSpec *pe, Instruction *body, int length) {
    if (pressure_of(body, length) <= pe->registers)
        return;
    Allocator allocator = {pe, body, g_new(Residence, (size_t)length),
                           g_array_new(false, false, sizeof(int)),
                           .later_uses = g_malloc_n((size_t)length, sizeof *allocator.later_uses)};
    find_uses(&allocator, length);
    for (int i = 0; i < length; i++)
        allocate(&allocator, i);
    g_free(allocator.values);
    g_free(allocator.later_uses);
    g_array_unref(allocator.held);
}
