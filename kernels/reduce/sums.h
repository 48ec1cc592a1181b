// A PE's two ways to add up terms. In both, a result does not depend on which others are computed
// with it, so a strip may be cut anywhere.
#pragma once

#include "kernels/reduce/reduction.h"

// Some terms of each of a patch of results.
typedef struct {
    ts_patch first; // the first term of each
    int64_t count;
    int64_t stride; // from one term to the next
} Terms;

static inline Terms terms_within(Terms terms, ts_span span) {
    terms.first.offset += span.first * terms.stride;
    terms.count = span.count;
    return terms;
}

typedef struct {
    ts_op combine;
    ts_patch before; // the sums of the earlier terms; it has no buffer if there are none
    ts_patch after;  // it may be the same
    double scale;
} Update;

// ---- Across the results: a stream on all the lanes, with a result for each element ----

enum { MOST_TERMS_ACROSS = 64 };

void sum_across(ts_task *task, Terms terms, Update update);

// ---- Along the terms: a few results at a time stay in registers ----

enum { MOST_SUMS = 8 };

// A few numbers of a patch of results, counted row by row, and their sums.
typedef struct {
    ts_span numbers;
    ts_word sums[MOST_SUMS];
} SumGroup;

// How many partial sums a result's terms are dealt to, so that no addition waits for the last.
int64_t sum_ways(const ts_machine *machine, const Reduction *reduction);
// The numbers may be up to MOST_SUMS / ways.
SumGroup sum_group(ts_task *task, Terms terms, ts_span numbers, ts_op combine, int64_t ways);
void store_group(ts_task *task, const SumGroup *group, Update update);
// All the groups.
void sum_along(ts_task *task, Terms terms, Update update, int64_t ways);
