// The files under configs/ that are built into the program, so that it runs from any directory.
#pragma once

#include "sim/config/node.h"

// The names, without ".yaml", of the files in a folder such as "machines".
GStrv embedded_names(const char *folder);

// The parsed file, or NULL if there is none of that name.
Node *embedded_read(const char *folder, const char *name);
