// Between the caller's arrays and tensors.
#pragma once

#include "api/include/libtilesim.h"
#include "api/job/parcel.h"

// A tensor that points to the array's data, and is not counted. It refuses a bad type or shape.
bool array_as_tensor(const tilesim_array *array, Tensor *tensor, GError **error);
// It also takes the type "npy".
bool array_add_to_parcel(const tilesim_array *array, FILE *parcel, PartKind kind, GError **error);
// One that points into a part of a reply.
tilesim_array array_of_part(const Part *part);
