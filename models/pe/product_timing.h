// The time of a block multiply, on a PE's matrix unit or else on its vector unit.
#pragma once

#include "models/pe/pe.h"

// result = addend + a b, or addend - a b. An addend with no buffer is nothing.
typedef struct {
    ts_view result, addend, a, b;
    bool subtracts;
} Product;

static inline ts_update product_update(const Product *product) {
    if (product->subtracts)
        return TS_SUBTRACT;
    return product->addend.buffer ? TS_ACCUMULATE : TS_SET;
}

void product_spend_time(ts_task *task, const Product *product);
