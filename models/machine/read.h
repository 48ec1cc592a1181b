// From what the user wrote to a whole machine.
#pragma once

#include "models/machine/machine.h"

// From a preset's name, a file's path, or a map with an optional `base`.
Machine *machine_read(const Node *node, GError **error);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

// A file that has that one as its `base`, and no key of its own yet.
Node *machine_on_base(const Node *base);
// Whether that base makes a machine with this value for a key. `mark` is where a refusal points.
bool machine_allows(const Node *base, const char *key, const char *value, Mark mark,
                    GError **error);

// Gives a machine of no fixed size a grid of at least that size, with at least that many tiles.
bool machine_fit(Machine *machine, int64_t tiles, int64_t columns, int64_t rows, GError **error);

// Where a key's value comes from: "sourced" or "fitted", with *note saying from what; "assumed",
// for the rest of a preset and for a key that has a range; or "set".
const char *machine_provenance(const Machine *machine, const char *key, const char **note);
