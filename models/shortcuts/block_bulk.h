// A shortcut: the values of a block multiply, on the host's vector units.
#pragma once

#include "models/include/tilesim.h"

// Gives exactly the plain loop's values. Returns false, having done nothing, if it cannot help.
bool block_multiply_in_bulk(const ts_view *c, ts_update update, const ts_view *a, const ts_view *b,
                            bool fused);
