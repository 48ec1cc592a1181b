// Source that a host program gives as text. It is kept as a file among the cached builds, so that
// messages and profiles can name its lines.
#pragma once

#include "frontends/opencl/host/bitcode.h"

// `headers` has a name, then its text, and so on; or is NULL. `sources` has the options, and no
// path. Other headers are also looked for in the working directory.
Bitcode *source_text_compile(const char *text, const GPtrArray *headers, Sources *sources,
                             GError **error);
