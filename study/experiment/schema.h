// JSON Schemas (draft 7) of the files that users write, from the tables that check them.
#pragma once

#include <jansson.h>

json_t *schema_of_experiment(void);
json_t *schema_of_machine(void);
