#include "viz/view/module/gif.h"

#include "sim/data/file.h"
#include "viz/view/module/palette.h"

#include <cgif.h>

// All pictures share one table of colours, so that what stays the same is not written again, and
// does not flicker. Of a GIF's 256 indices, one is left to say "as before".
enum { MOST_COLOURS = 255 };

struct Gif {
    Output *output;
    CGIF *encoder;
    int width, height;
    Colour colours[MOST_COLOURS];
    int colour_count;
    GHashTable *nearest; // from each colour that has been met to 1 more than its index
    uint8_t *indices;    // of one picture
};

// The stream remembers a failure, which output_commit reports.
static int write_chunk(void *stream, const uint8_t *bytes, const size_t count) {
    fwrite(bytes, 1, count, stream);
    return 0;
}

static CGIF *encoder_new(const Gif *gif) {
    uint8_t table[MOST_COLOURS][3];
    for (int i = 0; i < gif->colour_count; i++)
        for (int primary = 0; primary < 3; primary++)
            table[i][primary] = (uint8_t)(gif->colours[i] >> (16 - 8 * primary));
    return cgif_newgif(&(CGIF_Config){
        .pGlobalPalette = (uint8_t *)table,
        .numGlobalPaletteEntries = (uint16_t)gif->colour_count,
        .attrFlags = CGIF_ATTR_IS_ANIMATED,
        .numLoops = CGIF_INFINITE_LOOP,
        .width = (uint16_t)gif->width,
        .height = (uint16_t)gif->height,
        .pWriteFn = write_chunk,
        .pContext = gif->output->stream,
    });
}

Gif *gif_open(const char *path, int width, int height, GError **error) {
    Output *output = output_open(path, error);
    if (!output)
        return NULL;
    Gif *gif = g_new(Gif, 1);
    *gif = (Gif){output, .width = width, .height = height, .nearest = g_hash_table_new(NULL, NULL),
                 .indices = g_malloc((size_t)width * (size_t)height)};
    gif->colour_count = palette_list(gif->colours, MOST_COLOURS);
    gif->encoder = encoder_new(gif);
    return gif;
}

static uint8_t index_of(Gif *gif, Colour colour) {
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(gif->nearest, GUINT_TO_POINTER(colour)));
    if (known)
        return (uint8_t)(known - 1);
    int best = 0;
    for (int i = 1; i < gif->colour_count; i++)
        if (palette_distance(colour, gif->colours[i]) <
            palette_distance(colour, gif->colours[best]))
            best = i;
    g_hash_table_insert(gif->nearest, GUINT_TO_POINTER(colour), GINT_TO_POINTER(best + 1));
    return (uint8_t)best;
}

bool gif_add(Gif *gif, cairo_surface_t *picture, int centiseconds) {
    // Rows of four-byte pixels have no padding.
    const uint32_t *pixels = (void *)cairo_image_surface_get_data(picture);
    if (!gif->encoder || !pixels)
        return false;
    for (int i = 0; i < gif->width * gif->height; i++) {
        bool is_repeat = i > 0 && pixels[i] == pixels[i - 1];
        gif->indices[i] = is_repeat ? gif->indices[i - 1] : index_of(gif, pixels[i] & 0xffffff);
    }
    CGIF_FrameConfig config = {
        .pImageData = gif->indices,
        .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
        .delay = (uint16_t)centiseconds,
    };
    return cgif_addframe(gif->encoder, &config) == CGIF_OK && !ferror(gif->output->stream);
}

bool gif_commit(Gif *gif, GError **error) {
    if (!gif->encoder || cgif_close(g_steal_pointer(&gif->encoder)) != CGIF_OK)
        return error_set(error, STATUS_HOST_FAULT, "%s: cannot draw: out of memory",
                         gif->output->path);
    return output_commit(gif->output, error);
}

void gif_free(Gif *gif) {
    g_clear_pointer(&gif->encoder, cgif_close);
    output_free(gif->output);
    g_hash_table_unref(gif->nearest);
    g_free(gif->indices);
    g_free(gif);
}
