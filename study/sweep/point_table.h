// `sweep: {points: FILE.csv}`: a table whose header names keys and labels, with a row for each
// point.
#pragma once

#include "study/sweep/point_grid.h"

// Reads the file into `points`, and adds its columns, on the axis that will come next.
bool point_table_read(Points *points, const Node *file, GError **error);
int64_t point_table_count(const Points *points);
Node *point_table_value(const Points *points, const PointColumn *column, int64_t index,
                        GError **error);
