#include "kernels/common/systolic_array.h"

#include <inttypes.h>

// The memory tiles take a row and a column of the grid, or else its edge ports.
bool systolic_array_fits(ts_plan *plan, int64_t rows, int64_t columns) {
    int64_t room = ts_machine_of(plan)->tiles, tiles = rows * columns + rows + columns;
    int64_t border = tiles > room ? 0 : 1;
    return rows * columns <= room && ts_fits(plan, tiles, columns + border, rows + border);
}

void systolic_array_expect_tiles(ts_plan *plan, int64_t computing, int64_t feeding) {
    int64_t room = ts_machine_of(plan)->tiles;
    if (computing > room || !ts_fits(plan, computing + feeding, 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  ts_integer(plan, "mapping.r"), computing, feeding, room);
}
