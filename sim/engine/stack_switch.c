// The fortified _longjmp refuses to jump to another stack.
#undef _FORTIFY_SOURCE // NOLINT(*-reserved-*identifier)

#include "sim/engine/stack_switch.h"

#ifdef STACK_SWITCH_IS_INLINE

// As if the entry had been called, from address 0.
void stack_prepare(StackPlace *place, char *bottom, size_t bytes, StackEntry *entry) {
    *place = (StackPlace){(void *)entry, bottom + bytes - sizeof(void *), NULL};
}

#else

#include <ucontext.h>

// makecontext passes only ints.
static _Thread_local StackPlace *leaving, *entering;

static void enter(void) {
    StackEntry *entry = entering->entry;
    entering->entry = NULL;
    entry(leaving, entering);
}

static void start(StackPlace *from, StackPlace *to) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = to->bottom, .ss_size = to->bytes};
    context.uc_link = NULL;
    makecontext(&context, enter, 0);
    leaving = from;
    entering = to;
    setcontext(&context);
}

void stack_prepare(StackPlace *place, char *bottom, size_t bytes, StackEntry *entry) {
    *place = (StackPlace){.entry = entry, .bottom = bottom, .bytes = bytes};
}

// swapcontext would make a system call each time.
void stack_switch(StackPlace *from, StackPlace *to) {
    if (_setjmp(from->jump))
        return;
    if (to->entry)
        start(from, to);
    _longjmp(to->jump, 1);
}

#endif
