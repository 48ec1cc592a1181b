// Finds a profile's objects, and merges those that one load or store may touch.
#pragma once

#include "study/partition/operations.h"

// Fills in the program's objects and groups, and each operation's group. `origins` holds each
// operation's number in the profile.
void merge_objects(Program *program, const Profile *profile, const int *origins);
