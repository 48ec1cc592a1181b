// How numbers lie in memory: a record of fields, repeated. Most records are one number. OpenCL's
// vectors and structs have several, and may have padding.
#pragma once

#include "sim/data/tensor.h"

typedef struct {
    NumberType type;
    int64_t offset;
} Field;

typedef struct {
    const char *name; // of the record's type; interned
    int64_t bytes;    // of a record
    int64_t field_count;
    Field fields[];
} Layout;

// The fields are copied. Layouts are shared by counting.
Layout *layout_new(const char *name, int64_t bytes, const Field *fields, int64_t field_count);
Layout *layout_of_type(NumberType type);
// The real parts of complex numbers of that type. Their imaginary parts are padding.
Layout *layout_of_real_parts(NumberType type);
// One that is not counted, and goes with g_free.
Layout *layout_copy(const Layout *layout);
Layout *layout_ref(Layout *layout);
void layout_unref(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_unref)

// Whether its numbers are all of one type.
bool layout_is_uniform(const Layout *layout);
// Whether any of them is a floating-point type.
bool layout_has_reals(const Layout *layout);
// Whether an array of it is a plain array of numbers of that type.
bool layout_is_array_of(const Layout *layout, NumberType type);
// Whether the same bytes are the same numbers in both.
bool layouts_match(const Layout *a, const Layout *b);
// The room for that many numbers, which is also where the next would be.
int64_t layout_bytes(const Layout *layout, int64_t count);
// The index counts numbers.
NumberType layout_type_at(const Layout *layout, int64_t index);
long double layout_load(const Layout *layout, const char *data, int64_t index);

// What a conversion could not keep exact. All zeros is nothing.
typedef struct {
    int64_t rounded; // fractions that became bytes, as a picture's grey levels do
    bool has_misfit; // a number that its type cannot hold, at which it stopped:
    int64_t index;
    long double value;
    int64_t overflowed; // finite numbers that became infinite
} Losses;

// Adds those of a part, which starts at the number `first`. The earliest misfit stays.
void losses_add(Losses *all, Losses part, int64_t first);

// Writes `count` numbers in another layout. Padding is left as it is. If it is strict, a fraction
// for a byte and a number too large for a real type are misfits too.
Losses layout_convert(char *to, const Layout *to_layout, const char *from,
                      const Layout *from_layout, int64_t count, bool is_strict);
// The numbers as a tensor, of a type that holds each of them.
Tensor *layout_unpack(const Layout *layout, const char *data, const Shape *shape, GError **error);
