// The device's side of library/papi.clh. A call takes no time, and returns a PAPI status unless it
// is asked for something else.
#pragma once

#include "frontends/opencl/device/abi.h"

int64_t opencl_papi_cycles(Core *core, int64_t site);
int64_t opencl_papi_nanoseconds(Core *core, int64_t site);
int64_t opencl_papi_code(Core *core, int64_t site, uint64_t pointer);
int64_t opencl_papi_create(Core *core, int64_t site);
int64_t opencl_papi_destroy(Core *core, int64_t site, uint64_t handle);
int64_t opencl_papi_empty(Core *core, int64_t site, uint64_t handle);
int64_t opencl_papi_size(Core *core, int64_t site, uint64_t handle);
int64_t opencl_papi_add(Core *core, int64_t site, uint64_t handle, uint64_t code);
int64_t opencl_papi_reset(Core *core, int64_t site, uint64_t handle);
int64_t opencl_papi_start(Core *core, int64_t site, uint64_t handle);
int64_t opencl_papi_read(Core *core, int64_t site, uint64_t handle, uint64_t stops);
int64_t opencl_papi_value(Core *core, int64_t site, uint64_t handle, uint64_t index);
// Follows each load and store.
void opencl_papi_count(Core *core, int64_t site, uint64_t pointer);

// Lists the chip's events whose bits are set, as in a site's `unsimulated_events`.
char *papi_event_names(uint64_t events);
