// Writes pictures as a GIF that loops. It holds only the last few, however many there are.
#pragma once

#include "sim/error.h"

#include <cairo.h>

typedef struct Gif Gif;

Gif *gif_open(const char *path, int width, int height, GError **error);
// The picture is an RGB24 image of that size. Returns false if there is no point in going on, and
// gif_commit then says why.
bool gif_add(Gif *gif, cairo_surface_t *picture, int centiseconds);
// The file appears only now.
bool gif_commit(Gif *gif, GError **error);
void gif_free(Gif *gif);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gif, gif_free)
