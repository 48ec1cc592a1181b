// Networks of every shape, for property tests.
#pragma once

#include <glib.h>

// The keys of a NoC of up to 6 x 6 nodes, and then `more`. Rounds go through topologies and routes.
char *random_network(GRand *random, int round, const char *more, int *nodes);
