// The parts of the model that a run's time mostly rests on, and how far each has been checked.
#pragma once

#include "study/experiment/report.h"

// A row of the table in docs/validation.md.
typedef struct {
    const char *part;
    const char *reference;          // as that table names it; NULL if there is none
    double mean_error, worst_error; // as shares
    const char *caveat;
} Validation;

typedef struct {
    const Validation *validation;
    double share; // of the critical path
} DominantPart;

// It ends with a row that has no part.
extern const Validation validations[];

// Of DominantPart, the largest first.
GArray *validated_dominant_parts(const Report *report);
