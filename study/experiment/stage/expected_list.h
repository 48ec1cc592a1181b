// What the user expects of a list: an index in each of any number of rows.
#pragma once

#include "models/plan/arguments.h"

// Rows that are written out in the experiment, as [[0, 700], [1, 9]].
Tensor *expected_list_read(const Node *rows, GError **error);
json_t *expected_list_to_json(const Tensor *rows);
// Once the plan is built: refuses rows that are not as long as an index.
bool expected_list_fits(const Argument *list, const Tensor *rows, Mark mark, GError **error);
