// The memory of linked C and C++: each team's copy of their variables, its stacks and its heap.
//
// Stacks and the heap are in one range of *places*: first the stacks, in the scratchpad, and then
// the heap, in DDR. A pointer to what is there has its place between its object and its offset.
#pragma once

#include "frontends/opencl/device/team.h"

// ---- native.c ----

// Before the objects are laid out: decides where the variables go.
void native_place_variables(Dispatch *dispatch);
// Chooses the size of a stack. `spare_bytes` is what else a team leaves of its scratchpad.
// Returns the bytes of all its stacks.
int64_t native_size_stacks(Dispatch *dispatch, const ts_machine *machine, int64_t team_size,
                           int64_t spare_bytes);
// The stacks are the last bytes of the team's memory.
void native_add_team(ts_plan *plan, Team *team, int64_t team_bytes);
// When a PE starts: gives it its stack, and the variables their first values.
void native_begin(Member *member);
// The same for the variables of a thread whose stack starts at that place.
void native_begin_thread(const Member *member, int64_t place);

// ---- stacks.c ----

Stack stack_at(const Dispatch *dispatch, int64_t place, int64_t bytes);
// Calls the function that a pointer of the kernel's points to, with two arguments.
void stack_call(Member *member, int64_t site, uint64_t function, uint64_t first, uint64_t second);

// ---- heap.c ----

enum { NO_PLACE = -1 };

// NO_PLACE if there is no room.
int64_t heap_take(Team *team, uint64_t bytes);
void heap_give_back(Team *team, int64_t place);
