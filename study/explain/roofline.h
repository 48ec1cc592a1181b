// Useful operations for each byte of DDR, against the whole machine's peak and DDR's bandwidth.
#pragma once

#include "study/experiment/report.h"

typedef struct {
    double ops_per_ddr_byte, ridge_ops_per_byte;
    double ops_per_cycle, peak_ops_per_cycle, ddr_bytes_per_cycle, roof_ops_per_cycle;
    bool is_under_ddr; // DDR's bandwidth is the roof, and not the PEs' peak
    double share_of_roof;
} Roofline;

Roofline roofline_of(const Report *report);
// Of one stage or a fused group, while it runs. The set has a bit for each stage's index.
Roofline roofline_of_stages(const Report *report, uint64_t stages);
