// The keys of a machine file, and the rules between them.
#pragma once

#include "models/machine/machine.h"

// What a machine file has beside the parameters.
extern const Parameter machine_file_keys[];

// Every parameter, at its default.
Settings *machine_settings_new(Mark mark);

// Refuses parts that cannot work together.
bool machine_validate(const Machine *machine, GError **error);
