#include "models/pe/loop.h"

#include "models/pe/access.h"
#include "models/pe/alu.h"
#include "models/pe/guard.h"

#include <inttypes.h>
#include <string.h>

enum {
    OPERANDS_PER_STEP = LOOP_MAX_CELLS / TS_MAX_STEPS,
    ACTIONS_PER_STEP = LOOP_MAX_ACTIONS / TS_MAX_STEPS
};

static void *carve(char **block, size_t bytes) {
    return (*block += bytes) - bytes;
}

// One block holds the loop and its arrays, those that each element uses first.
static Loop *loop_new(Arena *arena, int step_count) {
    size_t cells = (size_t)step_count * OPERANDS_PER_STEP;
    size_t actions = (size_t)step_count * ACTIONS_PER_STEP + 1;
    char *block = arena_take(
        arena, sizeof(Loop) + actions * sizeof(Action) +
                   cells * (sizeof(float) + sizeof(Register) + sizeof(Access) + sizeof(bool)));
    Loop *loop = carve(&block, sizeof *loop);
    loop->step_capacity = step_count;
    loop->cells = carve(&block, cells * sizeof(float));
    loop->actions = carve(&block, actions * sizeof(Action));
    loop->registers = carve(&block, cells * sizeof(Register));
    loop->accesses = carve(&block, cells * sizeof(Access));
    loop->is_carried = carve(&block, cells * sizeof(bool));
    return loop;
}

static Loop *empty_loop(ts_task *task, int64_t count, int step_count) {
    // An outgrown loop stays in the arena, so each is at least twice the last.
    int capacity = task->loop ? task->loop->step_capacity : 0;
    if (!task->loop || step_count > capacity)
        task->loop = loop_new(task->arena, MAX(step_count, 2 * capacity));
    Loop *loop = task->loop;
    loop->left = count;
    loop->stop = loop->operations = loop->group_pace = 0;
    loop->action_count = loop->cell_count = loop->access_count = loop->register_count = 0;
    loop->compute_cycles = loop->memory_cycles = loop->latency = 0;
    loop->has_channels = loop->has_ddr = loop->has_carried_cell = false;
    loop->is_fused = task->machine->pe.fma;
    loop->is_direct = true;
    loop->latecomer = NULL;
    return loop;
}

static uint16_t new_cell(Loop *loop, float value) {
    loop->cells[loop->cell_count] = value;
    loop->is_carried[loop->cell_count] = false;
    return (uint16_t)loop->cell_count++;
}

static uint16_t register_cell(ts_task *task, ts_word *variable, bool writes) {
    Loop *loop = task->loop;
    if (!variable)
        task_fault(&task->core, "a stream uses a register that is NULL");
    Register *reg = loop->registers, *end = reg + loop->register_count;
    while (reg < end && reg->variable != variable)
        reg++;
    if (reg == end) {
        // A register that is written first need not have been set.
        *reg = (Register){variable, new_cell(loop, writes ? 0 : variable->opaque), false, !writes};
        loop->register_count++;
    }
    reg->is_written |= writes;
    if (writes && reg->is_read_first)
        loop->has_carried_cell = loop->is_carried[reg->cell] = true;
    return reg->cell;
}

static Action *add_action(Loop *loop, ActionKind kind, uint16_t cell) {
    Action *action = &loop->actions[loop->action_count++];
    *action = (Action){.code = (uint8_t)kind, .kind = (uint8_t)kind, .cell = cell};
    return action;
}

static void add_transfer(ts_task *task, ts_channel *channel, uint16_t cell, bool sends) {
    Loop *loop = task->loop;
    channel_expect_end(task, channel, sends);
    loop->has_channels = true;
    loop->is_direct &= channel->route.is_direct;
    add_action(loop, sends ? ACTION_SEND : ACTION_RECEIVE, cell)->channel = channel;
}

// Returns the issue slots that it takes.
static Cycle add_access(ts_task *task, const ts_view *view, uint16_t cell, bool writes) {
    Loop *loop = task->loop;
    Region region = guard_view(task, view, writes);
    if (view_words(view) != loop->left)
        task_fault(&task->core,
                   "a stream of %" PRId64 " elements has a view of %" PRId64 " words of '%s'",
                   loop->left, view_words(view), view->buffer->name);
    Access *access = &loop->accesses[loop->access_count++];
    *access = (Access){walk_of(*view), region, writes};
    add_action(loop, writes ? ACTION_STORE : ACTION_LOAD, cell)->access = access;
    Memory memory = view->buffer->at.memory;
    loop->has_ddr |= memory == MEMORY_DDR;
    loop->is_direct &= memory == MEMORY_REGISTERS || memory == MEMORY_TILE;
    if (!writes)
        loop->latency = MAX(loop->latency, access_latency(task, view->buffer));
    return memory != MEMORY_REGISTERS;
}

// Returns the cell that will hold the operand.
static uint16_t add_operand(ts_task *task, const ts_operand *operand, Cycle *access_slots) {
    if (operand->kind == TS_NOWHERE)
        task_fault(&task->core, "a step of a stream lacks an operand");
    uint16_t cell = operand->kind == TS_REGISTER ? register_cell(task, operand->reg, false)
                                                 : new_cell(task->loop, operand->word.opaque);
    if (operand->kind == TS_CHANNEL)
        add_transfer(task, operand->channel, cell, false);
    else if (operand->kind == TS_VIEW)
        *access_slots += add_access(task, &operand->view, cell, false);
    if (operand->tee)
        add_transfer(task, operand->tee, cell, true);
    return cell;
}

static void add_step(ts_task *task, const ts_step *step) {
    Loop *loop = task->loop;
    const PeSpec *pe = &task->machine->pe;
    const ts_operand *result = &step->result;
    if (result->kind == TS_WORD || result->kind == TS_CHANNEL)
        task_fault(&task->core, "the result of a step must be ts_reg, ts_in or ts_to");
    Action compute = {.kind = ACTION_COMPUTE,
                      .code = (uint8_t)step->op,
                      .compute_cycles = (int32_t)alu_cycles(pe, step->op)};
    Cycle access_slots = 0;
    for (int i = 0; i < 3; i++)
        compute.operands[i] = i < alu_operand_count(step->op)
                                  ? add_operand(task, &step->operands[i], &access_slots)
                                  : compute.operands[0];
    compute.cell =
        result->kind == TS_REGISTER ? register_cell(task, result->reg, true) : new_cell(loop, 0);
    Action *placed = &loop->actions[loop->action_count++];
    if (result->kind == TS_VIEW)
        access_slots += add_access(task, &result->view, compute.cell, true);
    if (result->tee)
        add_transfer(task, result->tee, compute.cell, true);
    compute.memory_cycles =
        (uint16_t)(pe->parallel_access ? MAX(access_slots - compute.compute_cycles, 0)
                                       : access_slots);
    *placed = compute;
    loop->compute_cycles += compute.compute_cycles;
    loop->memory_cycles += compute.memory_cycles;
    loop->operations += alu_operations(step->op);
}

Loop *loop_build(ts_task *task, int64_t count, const ts_step *steps, int step_count) {
    if (count < 0 || count > CYCLE_LIMIT || step_count < 0 || step_count > TS_MAX_STEPS)
        task_fault(&task->core, "a stream of %" PRId64 " elements and %d steps (at most %d)", count,
                   step_count, TS_MAX_STEPS);
    Loop *loop = empty_loop(task, count, step_count);
    for (int i = 0; i < step_count; i++)
        add_step(task, &steps[i]);
    if (step_count)
        loop->actions[loop->action_count].code = ACTION_END;
    return loop;
}

void loop_finish(const Loop *loop) {
    for (int i = 0; i < loop->register_count; i++)
        if (loop->registers[i].is_written)
            loop->registers[i].variable->opaque = loop->cells[loop->registers[i].cell];
}

bool loop_has_independent_accesses(const Loop *loop) {
    for (int i = 0; i < loop->access_count; i++) {
        const Region *written = &loop->accesses[i].region;
        if (!loop->accesses[i].writes)
            continue;
        if (region_may_repeat(written))
            return false;
        for (int j = 0; j < loop->access_count; j++) {
            const Region *other = &loop->accesses[j].region;
            if (other->buffer == written->buffer && memcmp(other, written, sizeof *other) != 0 &&
                regions_overlap(written, other))
                return false;
        }
    }
    return true;
}
