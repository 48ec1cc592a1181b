// A calibration, as text.
#pragma once

#include "study/calibrate/calibrate.h"

void calibration_print(const Calibration *calibration, const char *path);
