// Calls of the functions that are not inlined, and their variables on a thread's stack.
#include "frontends/opencl/device/native.h"

#include <inttypes.h>

enum {
    MOST_DEPTH = 1000,
    // Each call is also one on the host. This much of a fiber's stack is for those.
    HOST_STACK_BYTES = DEVICE_FIBER_BYTES / 4 * 3,
};

Stack stack_at(const Dispatch *dispatch, int64_t place, int64_t bytes) {
    return (Stack){.start = place, .top = place + dispatch->thread_bytes, .end = place + bytes};
}

static int64_t push(Member *member, int64_t site, uint64_t bytes) {
    Stack *stack = &member->stack;
    if (bytes > (uint64_t)(stack->end - stack->top) || bytes > MOST_BLOCK_BYTES)
        member_fault(member, site,
                     "stack overflow: at a depth of %d calls it needs %" PRIu64
                     " bytes more, but its stack of %" PRId64 " has %" PRId64 " left",
                     stack->depth, bytes, stack->end - stack->start, stack->end - stack->top);
    int64_t place = stack->top;
    stack->top += whole_granules((int64_t)bytes);
    return place;
}

static Step *step_at(const Member *member, int64_t site, uint64_t function) {
    uint64_t step = (function - function_pointer(0)) / FUNCTION_SPACING;
    if (!step || step >= (uint64_t)member->dispatch->step_count ||
        function != function_pointer(step))
        member_fault(member, site, "it calls through a %s",
                     function ? "pointer that points to no function" : "null pointer");
    return member->dispatch->steps[step];
}

void opencl_call(Core *core, int64_t site, uint64_t function) {
    Member *member = member_of(core);
    Step *step = step_at(member, site, function);
    Stack outer = member->stack;
    uintptr_t host_top = (uintptr_t)__builtin_frame_address(0);
    if (!outer.depth)
        member->stack.host_start = host_top;
    if (outer.depth == MOST_DEPTH || member->stack.host_start - host_top > HOST_STACK_BYTES)
        member_fault(member, site, "stack overflow: its calls are %d deep, which is the limit",
                     outer.depth);
    // Recursion may go on for long without any loop.
    if (core->tally.cycles >= core->tally.piece_cycles)
        opencl_pause(core, site);
    member->stack.caller_site = member_own_site(member, site);
    member->stack.depth++;
    step(core, NULL, 0);
    member->stack = outer;
}

void stack_call(Member *member, int64_t site, uint64_t function, uint64_t first, uint64_t second) {
    member->core.passed[0] = first;
    member->core.passed[1] = second;
    opencl_call(&member->core, site, function);
}

uint64_t opencl_frame(Core *core, int64_t site, uint64_t bytes) {
    (void)site;
    Member *member = member_of(core);
    return place_bits(push(member, member->stack.caller_site, bytes));
}

uint64_t opencl_array(Core *core, int64_t site, uint64_t object, uint64_t count, uint64_t size) {
    Member *member = member_of(core);
    uint64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = UINT64_MAX;
    // Even an empty one has a place of its own.
    int64_t place = push(member, site, bytes ? bytes : 1);
    member->team->places.granules[place / GRANULE_BYTES].bytes = (uint32_t)bytes;
    return object | place_bits(place);
}

int64_t opencl_stack_top(Core *core, int64_t site) {
    (void)site;
    return member_of(core)->stack.top;
}

void opencl_stack_restore(Core *core, int64_t site, int64_t top) {
    (void)site;
    Stack *stack = &member_of(core)->stack;
    if (top >= stack->start && top < stack->top)
        stack->top = top;
}
