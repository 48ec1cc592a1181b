#include "api/host_state.h"

HostState host_state_reset(void) {
    HostState state = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))};
    fegetenv(&state.arithmetic);
    fesetenv(FE_DFL_ENV);
    return state;
}

void host_state_restore(const HostState *state) {
    fesetenv(&state->arithmetic);
    freelocale(uselocale(state->locale));
}
