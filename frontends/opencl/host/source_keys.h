// What the keys of `problem` say is to be compiled.
#pragma once

#include "frontends/opencl/host/sources.h"
#include "sim/config/settings.h"

bool source_keys_read(Sources *sources, Settings *problem, GError **error);
