// The headers that tilesim gives users' sources: the prelude of each language, and the parts of
// Kalray's dialect.
#pragma once

#include "frontends/toolchain/build.h"

// A set of the dialect's parts, with a bit for each.
typedef unsigned DialectParts;

bool headers_write(Build *build, GError **error);
// Adds the options that include them, but for the parts that are left out.
void headers_include(GPtrArray *line, bool is_opencl, DialectParts left_out);
// The parts whose files or names are in a compiler's message.
DialectParts headers_named_in(const char *message);
