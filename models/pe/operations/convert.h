// A PE's conversion of numbers from one layout to another, exactly where they fit.
#pragma once

#include "models/pe/pe.h"
#include "sim/data/layout.h"

// Each view is a run of bytes that holds `count` numbers in its layout.
Losses pe_convert(ts_task *task, ts_view to, const Layout *to_layout, ts_view from,
                  const Layout *from_layout, int64_t count, bool is_strict);
