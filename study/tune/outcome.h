// What a search found, for people and for scripts.
#pragma once

#include "study/tune/tune.h"

#include <stdio.h>

// What `tune --json` prints.
json_t *tuning_to_json(const Tuning *tuning);
// The winner, with every default filled in and absolute paths.
json_t *tuning_best_experiment(const Tuning *tuning);
// Writes that as an experiment file, with its paths relative to `destination` unless that is NULL.
bool tuning_write(const Tuning *tuning, FILE *stream, const char *destination);
