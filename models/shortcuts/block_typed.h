// The values of a block multiply on numbers of any type. They are widened once, and multiplied on
// the host's vector units in the plain loop's order.
#pragma once

#include "models/pe/product_timing.h"

// Returns false, having done nothing, if the host cannot.
bool block_multiply_typed(ts_task *task, const Product *product);
