// A program of reads, writes, multicasts and waits, from a CSV file.
#pragma once

#include "models/include/driver.h"

typedef struct {
    int node, network; // the issuer
    int64_t delay_cycles;
    bool is_wait;
    ts_transfer transfer;
} Row;

typedef struct {
    Row *rows; // in the order of the file; they last as long as the plan
    int64_t count;
} Program;

// Refuses a row that the machine cannot run, with its line.
Program program_read(ts_plan *plan, const char *path);
