// A program that calls a library of ours may have set a locale with a decimal comma, or told the
// processor to flush small numbers to zero. Neither may change a result.
#pragma once

#include <fenv.h>
#include <locale.h>

typedef struct {
    locale_t locale;
    fenv_t arithmetic;
} HostState;

// Gives this thread the defaults, and returns what it had.
HostState host_state_reset(void);
void host_state_restore(const HostState *state);

// The defaults hold until the end of the block.
#define WITH_DEFAULT_HOST_STATE                                                                    \
    __attribute__((unused, cleanup(host_state_restore))) HostState host_state = host_state_reset()
