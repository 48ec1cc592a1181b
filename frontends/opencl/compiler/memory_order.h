// Which loads a compiler has to keep after which stores.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// Whether the load may read what the store wrote: earlier in their block or, if `is_carried`, in
// the iteration before. `on_data` is as operations_on_data gives it.
bool memory_order_matters(LLVMValueRef store, LLVMValueRef load, bool is_carried,
                          GHashTable *on_data);
