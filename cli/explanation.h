// What `explain` found, for people.
#pragma once

#include <jansson.h>

void explanation_print(const json_t *explanation, const json_t *report);
