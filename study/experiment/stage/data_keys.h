// The keys that say how a tensor's file is to be read.
#pragma once

#include "sim/config/node.h"
#include "sim/data/formats/reading.h"

// From a map whose keys are known to be right. The caller frees options->columns.
bool data_keys_read(const Node *entry, ReadOptions *options, GError **error);
// The entry that reads the file so: its name alone, if every key is at its default.
json_t *data_keys_to_json(const char *path, const ReadOptions *options);
