// The files that a command has read, and those that it will write. No file may be both, under
// whatever names and whichever use comes first, and no two outputs may share a file. file.h keeps
// the lists, so other code needs them only for a file that it does not open itself.
#pragma once

#include "sim/error.h"

#include <jansson.h>

// Starts empty lists for this thread. Until then, nothing is recorded or refused.
void used_files_begin(void);
void used_files_end(void);

bool used_files_add_input(const char *path, GError **error);
bool used_files_add_output(const char *path, GError **error);
bool used_files_expect_unread(const char *path, GError **error);

// A worker process starts with no inputs, and sends those that it has read to its parent.
void used_files_forget_inputs(void);
json_t *used_files_pack_inputs(void);
bool used_files_add_packed_inputs(const json_t *packed, GError **error);
