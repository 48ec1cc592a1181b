// Writes a tree as YAML that reads back to the same values.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// Lists, and short maps, that hold no others go on one line. Returns false if the stream fails.
bool yaml_write(json_t *tree, FILE *stream);
