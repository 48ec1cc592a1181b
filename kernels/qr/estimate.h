// About how many cycles a layout of the blocked QR would take. It serves only to choose among them.
#pragma once

#include "kernels/qr/schedules.h"
#include "models/include/driver.h"

typedef struct {
    Qr qr;
    const ts_machine *machine;
    ts_rates rates;
} Estimator;

double estimate_strips(const Estimator *estimator, const StripLayout *layout);
double estimate_panels(const Estimator *estimator, const PanelLayout *layout);
