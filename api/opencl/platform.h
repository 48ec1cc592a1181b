// The platform, and its one device.
#pragma once

#include "api/opencl/handle.h"

#define VENDOR "The tilesim project"
#define PROFILE "EMBEDDED_PROFILE"
#define OPENCL_VERSION "OpenCL 1.2 tilesim " TILESIM_VERSION

// Once, with the lock: reads the environment, and makes the chip.
void platform_open(void);
