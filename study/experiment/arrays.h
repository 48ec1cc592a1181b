// Makes an experiment use arrays that are in memory, each in the form of a .npy file.
//
// An array is named for its tensor: "x" or, in a pipeline, "STAGE.x". With no stage, an input is
// the first stage's, and an output the last one's.
#pragma once

#include "sim/config/node.h"

// It takes the place of the input's file or signal, unless the experiment says `array: NAME`
// itself.
bool arrays_give_input(Node *experiment, const char *name, GBytes *npy, GError **error);
bool arrays_give_expected(Node *experiment, const char *name, GBytes *npy, GError **error);
