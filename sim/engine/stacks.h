// Guarded stacks for fibers. To map and unmap each on its own would take most of the time of a
// short launch, or of a large array's. So they are mapped many at a time, and used again.
#pragma once

enum { STACK_BYTES = 512 * 1024 };

typedef struct Stacks Stacks;

// They last until this has been released, and every stack has been given back.
Stacks *stacks_new(void);
void stacks_release(Stacks *stacks);

// Its lowest address, or NULL if the host has no room.
char *stacks_take(Stacks *stacks);
void stacks_give_back(Stacks *stacks, char *stack);
