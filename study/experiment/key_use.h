// Which of a machine's keys a finished run has used, and about how much each could matter.
//
// The estimates only say which keys are worth a simulation first. No time is reported from them.
#pragma once

#include "models/machine/assumptions.h"
#include "study/experiment/run.h"

// What a run has done with its chip. It points into what it was made from.
typedef struct {
    const Run *run;
    const RuntimeResults *chip;
    const Cycle *critical_path; // by cause
    LaunchResults counters;     // of all stages
    ChipUse parts;
    bool has_compiled_code;
} Usage;

Usage usage_of(const Run *run, const RuntimeResults *chip, const Cycle *critical_path);
// The highest utilization of any resource of that kind.
double usage_busiest_share(const Usage *usage, const char *kind);

// False only if no value of the key would change the run's time, under the same mapping.
bool key_is_used(const Usage *usage, const Setting *setting);
// The open assumptions whose keys are used, in the machine's order.
GPtrArray *key_used_assumptions(const Usage *usage);

// Whether the key is a time that something takes, and not a rate or a size.
bool key_is_delay(const Setting *setting);
// Whether it is the size of something like a queue or a packet, which seldom matters much.
bool key_is_size(const Setting *setting);
// How far the ends of its range might move the time. Infinite if nothing is known of the key.
double key_estimated_cycles(const Usage *usage, const Assumption *assumption);
