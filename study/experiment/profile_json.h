// An entry of a report's profile[].
#pragma once

#include "models/machine/machine.h"
#include "models/plan/profile.h"

// It takes `stage` and `host`. The kernels of a host program have neither, and give NULL.
json_t *profile_to_json(const KernelProfile *profile, const Machine *machine, json_t *stage,
                        json_t *host);
