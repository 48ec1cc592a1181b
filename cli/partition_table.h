// What `tilesim partition` has found, as text.
#pragma once

#include "study/partition/partition.h"

void partition_table_print(const PartitionReport *report);
