// The version of the experiment, machine and report formats.
#pragma once

#include "sim/config/node.h"

enum { FORMAT_VERSION = 1 };

// Refuses a document whose optional `format` is one that this release cannot read.
bool format_expect(const Node *document, GError **error);
