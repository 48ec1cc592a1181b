// What a finished run has found. report_json.h writes it out.
#pragma once

#include "sim/text.h"
#include "study/experiment/figures.h"
#include "study/experiment/key_use.h"

typedef struct {
    const Stage *stage;
    OperationCounts operations; // over all frames
    Peak peak;
    double efficiency;
    int64_t saturations;        // -1 if values were skipped
    const Cycle *critical_path; // its part of the run's, by cause
    Cycle critical_cycles;      // their sum
} StageReport;

StageReport stage_report_of(const Stage *stage, bool has_values,
                            const Cycle critical_path[CAUSE_COUNT]);

// It points into its run, which must outlive it.
typedef struct {
    const Run *run;
    Text title; // "matmul on coolidge"
    Figures figures;
    const Stage *first_wrong; // or NULL
    RuntimeResults chip;
    CriticalPath critical_path;
    Cycle critical_by_cause[CAUSE_COUNT];
    Usage usage;
    GPtrArray *assumed; // the Assumptions that its time rests on
    int stage_count;
    StageReport stages[MAX_STAGES];
} Report;

Report *report_new(const Run *run);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// The names of the stages whose outputs were compared with nothing. The array ends with NULL.
GPtrArray *report_unchecked_stages(const Report *report);
