// The report of `tilesim partition`, for people.
#pragma once

#include <jansson.h>

void partition_table_print(const json_t *report);
