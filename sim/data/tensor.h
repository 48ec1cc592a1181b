// A dense array of numbers of one type, in row order. A complex element is two: real, then
// imaginary.
#pragma once

#include "sim/data/number.h"
#include "sim/error.h"

#include <stdint.h>

enum { SHAPE_MAX_RANK = 8 };
#define TENSOR_MAX_WORDS (INT64_C(1) << 31)

typedef struct {
    int rank;
    int64_t sizes[SHAPE_MAX_RANK];
    bool is_complex;
} Shape;

typedef struct {
    Shape shape;
    NumberType type;
    union {
        char *data;
        float *words; // if the type is float32
    };
} Tensor;

// INT64_MAX if the product overflows.
int64_t shape_elements(const Shape *shape);
int64_t shape_words(const Shape *shape);
// 1 if the rank is 0.
int64_t shape_last_size(const Shape *shape);
// The place of a word, as "[5, 37]". The imaginary part of a complex element has the same.
char *shape_index_text(const Shape *shape, int64_t word);
// Where the element that is `index`th in column order, Fortran's and MATLAB's, is in row order.
int64_t shape_row_order_index(const Shape *shape, int64_t index);
// "[3, 4]"
char *shape_text(const Shape *shape);

// A shape that a user asks for may have one size of -1, which takes what the others leave. These
// give its axis, or -1, and the product of the other sizes.
int shape_open_axis(const Shape *wanted);
int64_t shape_known_elements(Shape wanted);
// Gives the same elements those sizes, as numpy.reshape does.
bool shape_reshape(Shape *shape, Shape wanted, GError **error);
// Refuses a shape that is past the limit.
bool shape_expect_within_limit(const Shape *shape, GError **error);

// Of float32 zeros. It is refused if it is past the limit or the host has no room for it.
Tensor *tensor_new(const Shape *shape, GError **error);
// The same, of any type.
Tensor *tensor_new_of(const Shape *shape, NumberType type, GError **error);
// The index counts words. The value must suit the type.
void tensor_set(Tensor *tensor, int64_t index, long double value);
long double tensor_number(const Tensor *tensor, int64_t index);

// Shared by counting, so that one stage's output can be the input of others.
Tensor *tensor_ref(Tensor *tensor);
void tensor_unref(Tensor *tensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tensor, tensor_unref)

// A new reference to the same values as complex numbers.
Tensor *tensor_as_complex(Tensor *tensor, GError **error);
// A new tensor, in which the last two axes have changed places.
Tensor *tensor_transposed(const Tensor *tensor, GError **error);
// Refuses NaN and what is infinite as a float32, naming the first one's index.
bool tensor_expect_finite(const Tensor *tensor, GError **error);
