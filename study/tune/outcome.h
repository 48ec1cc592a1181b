// What a search found, for people and for scripts.
#pragma once

#include "study/tune/tune.h"

#include <stdio.h>

// What `tune --json` prints.
json_t *tuning_to_json(const Tuning *tuning);
// Writes the winner as an experiment file that runs from any folder.
bool tuning_write(const Tuning *tuning, FILE *stream);
