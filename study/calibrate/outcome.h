// What a calibration found, for scripts and as a machine file.
#pragma once

#include "study/calibrate/calibrate.h"

#include <stdio.h>

// What the reader must know before trusting the fit, in whole sentences.
GPtrArray *calibration_warnings(const Calibration *calibration);
// Why a key was left alone.
Text calibration_reason(const Calibration *calibration, int key);
Text calibration_error_text(double share);

// What `calibrate --json` prints.
json_t *calibration_to_json(const Calibration *calibration);
// `path` is where the stream will end up, from which it finds a base that is a file.
bool calibration_write(const Calibration *calibration, const char *path, FILE *stream);
