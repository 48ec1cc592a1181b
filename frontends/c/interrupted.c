// A signal that breaks into a system call leaves it failed with EINTR, or else about to start
// again.
#include "frontends/c/interrupted.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

typedef struct {
    uintptr_t stack, instruction;
    long call_number, result;
} Registers;

#if defined(__x86_64__)
static const unsigned char system_call[] = {0x0f, 0x05};

static Registers registers_of(const ucontext_t *context) {
    const greg_t *saved = context->uc_mcontext.gregs;
    return (Registers){(uintptr_t)saved[REG_RSP], (uintptr_t)saved[REG_RIP], saved[REG_RAX],
                       saved[REG_RAX]};
}
#else
static const unsigned char system_call[] = {0x01, 0x00, 0x00, 0xd4};

static Registers registers_of(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    return (Registers){saved->sp, saved->pc, (long)saved->regs[8], (long)saved->regs[0]};
}
#endif

uintptr_t interrupted_stack_pointer(const ucontext_t *context) {
    return registers_of(context).stack;
}

static bool is_system_call(uintptr_t instruction) {
    return memcmp((const void *)instruction, system_call, sizeof system_call) == 0;
}

bool interrupted_a_wait(const ucontext_t *context) {
    Registers registers = registers_of(context);
    if (registers.result == -EINTR && is_system_call(registers.instruction - sizeof system_call))
        return true;
    return is_system_call(registers.instruction) && registers.call_number != SYS_write &&
           registers.call_number != SYS_writev;
}
