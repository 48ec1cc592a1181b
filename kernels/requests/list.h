// A list of requests to DDR, from a CSV file.
#pragma once

#include "models/include/driver.h"

typedef struct {
    ts_request *requests; // in the order of the file; they last as long as the plan
    int64_t count;
} RequestList;

// Refuses a row that the machine cannot serve, with its line.
RequestList request_list_read(ts_plan *plan, const char *path);
