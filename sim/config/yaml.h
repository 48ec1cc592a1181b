// Reads YAML into nodes, with aliases and `<<` resolved.
#pragma once

#include "sim/config/node.h"

enum { YAML_MAX_BYTES = 8 << 20, YAML_MAX_DEPTH = 32, YAML_MAX_NODES = 500000 };

// `origin` names the text; if its line is 0, no mark gets a line. Empty text gives a NODE_NULL.
Node *yaml_read_text(const char *text, size_t length, Mark origin, GError **error);
Node *yaml_read_file(const char *path, GError **error);
// Text that is in no file, so that its paths are relative to the working directory. Messages call
// it `name`.
Node *yaml_read_unsaved(const char *text, size_t length, const char *name, GError **error);
Node *yaml_read_standard_input(GError **error);
