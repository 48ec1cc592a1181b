// A C kernel whose two tasks misbehave as `problem.act` says.
#include "tilesim.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum { PRINT, DEADLOCK, CRASH, EXIT, HANG, ERRX, MISCOUNT } Act;

typedef struct {
    Act act;
    ts_channel *in;
    ts_buffer *y;
} Role;

static void play(ts_task *task, const void *arguments) {
    const Role *role = arguments;
    volatile int *volatile nowhere = NULL;
    if (role->act == PRINT)
        puts("hello from a task");
    if (role->act == DEADLOCK)
        ts_receive(task, role->in);
    if (role->act == CRASH)
        *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
    if (role->act == EXIT)
        exit(0);
    if (role->act == HANG)
        pause();
    // The C library's own call of exit is past the reach of any wrapper.
    if (role->act == ERRX)
        errx(0, "giving up");
    ts_store(task, role->y, 0, ts_constant(task, role->act == MISCOUNT ? 3 : 2));
}

static void plan_pair(ts_plan *plan) {
    Role *roles = ts_host_memory(plan, 2, sizeof *roles);
    ts_task *left = ts_task_new(plan, (ts_task_def){play, .arguments = &roles[0]}, "left");
    ts_task *right = ts_task_new(plan, (ts_task_def){play, .arguments = &roles[1]}, "right");
    Act act = (Act)ts_integer(plan, "problem.act");
    ts_buffer *y = ts_tensor_buffer(plan, "y");
    roles[0] = (Role){act, ts_channel_new(plan, (ts_channel_def){"west", right, .to = left}), y};
    roles[1] = (Role){act, ts_channel_new(plan, (ts_channel_def){"east", left, .to = right}), y};
}

static void check(ts_plan *plan) {
    ts_expect_at(plan, ts_tensor_values(plan, "y"), 2, 0);
}

const ts_kernel wayward = {
    .problem =
        (const ts_parameter[]){
            {"act", TS_CHOICE, .preset = "print",
             .choices = "print, deadlock, crash, exit, hang, errx, miscount"},
            {0},
        },
    .outputs = (const ts_tensor[]){{"y", .shape = "1"}, {0}},
    .blocked = plan_pair,
    .check = check,
};
