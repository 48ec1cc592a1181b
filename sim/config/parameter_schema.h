// Parameters as JSON Schema.
#pragma once

#include "sim/config/parameter.h"

// A map that takes only the keys that are then added.
json_t *schema_new_object(void);
// A dotted key is added both as it is and nested.
void schema_add_key(json_t *object, const Parameter *parameter);
// The table may be NULL. Returns the object.
json_t *schema_add_keys(json_t *object, const Parameter *table);
