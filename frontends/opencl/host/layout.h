// Where the numbers of an OpenCL type are: a scalar, a vector, or a struct with its padding.
#pragma once

#include "models/plan/plan.h"

typedef struct {
    NumberType type;
    int64_t offset;
} Field;

typedef struct {
    const char *name; // of the type
    int64_t bytes;
    Field *fields;
    int64_t field_count;
    bool is_uniform; // its numbers are all of one type
} Layout;

// From an entry of the summary's `arguments`. It lasts as long as the plan.
Layout layout_of(ts_plan *plan, const json_t *argument);
// A vector of three takes the room of four. A tensor has the fourth unless its last axis says not.
void layout_fit(Layout *layout, const Shape *shape);

// The room for that many numbers.
int64_t layout_bytes(const Layout *layout, int64_t count);
// Whether an array of it is nothing but floats.
bool layout_is_words(const Layout *layout);
// The type of a tensor that can hold any of its numbers.
NumberType layout_tensor_type(const Layout *layout);

// The index counts numbers. Storing fails for a value that an integer cannot hold.
bool layout_store(const Layout *layout, char *values, int64_t index, long double value);
long double layout_load(const Layout *layout, const char *values, int64_t index);
