// Checks an output that lists another's ones, once it has its number of rows.
#pragma once

#include "models/plan/arguments.h"

// Against the output that it lists.
void plan_check_list(ts_plan *plan, const Argument *list);
// Whether the list has as many rows as the tensor. If not, that counts as a wrong value, which
// names the first row that only one of them has.
bool plan_expect_rows(ts_plan *plan, const Argument *list, const Tensor *expected);
