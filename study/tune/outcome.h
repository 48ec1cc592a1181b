// What a search found, for people and for scripts.
#pragma once

#include "sim/data/file.h"
#include "study/tune/tune.h"

// What `tune --json` prints.
json_t *tuning_to_json(const Tuning *tuning);
// The winner, with every default filled in and absolute paths.
json_t *tuning_best_experiment(const Tuning *tuning);
// Writes that as an experiment file, with its paths relative to the file.
bool tuning_write(const Tuning *tuning, const Output *output);
