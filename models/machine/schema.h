// The keys of a machine file, and the rules between them.
#pragma once

#include "models/machine/machine.h"

// Every key, at its default.
Settings *machine_settings_new(Mark mark);

// Refuses parts that cannot work together.
bool machine_validate(const Machine *machine, GError **error);
