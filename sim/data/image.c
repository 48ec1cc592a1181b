#include "sim/data/image.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { MAX_PIXELS = 1 << 28 };

typedef struct {
    const uint8_t *data;
    size_t left;
} Source;

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    Source *source = png_get_io_ptr(png);
    if (count > source->left)
        png_error(png, "the file is cut short");
    memcpy(bytes, source->data, count);
    source->data += count;
    source->left -= count;
}

static void fail(png_structp png, png_const_charp cause) {
    error_set(png_get_error_ptr(png), STATUS_BAD_INPUT, "cannot read it as PNG: %s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp warning) {
    (void)png, (void)warning;
}

// As 16-bit RGB. libpng's simpler calls would change the levels by the picture's gamma.
static bool read_pixels(png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_png(png, info,
                 PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_EXPAND_16 | PNG_TRANSFORM_GRAY_TO_RGB |
                     PNG_TRANSFORM_STRIP_ALPHA,
                 NULL);
    return true;
}

static Tensor *grey_levels(png_structp png, png_infop info, GError **error) {
    static const int weights[] = {299, 587, 114};
    int64_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
    Tensor *tensor = tensor_new(&(Shape){2, .sizes = {height, width}}, error);
    png_bytepp rows = png_get_rows(png, info);
    for (int64_t y = 0; tensor && y < height; y++) {
        for (int64_t x = 0; x < width; x++) {
            int sum = 0;
            for (int64_t colour = 0; colour < 3; colour++)
                sum += weights[colour] * png_get_uint_16(&rows[y][(3 * x + colour) * 2]);
            tensor->words[y * width + x] = (float)(sum / (1000.0 * 257));
        }
    }
    return tensor;
}

// The size stands at a fixed place in the header, so it is known before anything is allocated.
static bool expect_size(const uint8_t *data, size_t size, GError **error) {
    if (size < 24 || png_sig_cmp(data, 0, 8) != 0)
        return error_set(error, STATUS_BAD_INPUT, "not a PNG picture");
    png_uint_32 width = png_get_uint_32(data + 16), height = png_get_uint_32(data + 20);
    return (uint64_t)width * height <= MAX_PIXELS ||
           error_set(error, STATUS_BAD_INPUT, "a picture of %u x %u is past the limit of %d pixels",
                     width, height, MAX_PIXELS);
}

Tensor *image_decode(const uint8_t *data, size_t size, GError **error) {
    if (!expect_size(data, size, error))
        return NULL;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore);
    png_infop info = png_create_info_struct(png);
    Source source = {data, size};
    png_set_read_fn(png, &source, read_bytes);
    Tensor *tensor = read_pixels(png, info) ? grey_levels(png, info, error) : NULL;
    png_destroy_read_struct(&png, &info, NULL);
    return tensor;
}

bool image_encode(const Tensor *tensor, FILE *stream, GError **error) {
    const Shape *shape = &tensor->shape;
    if (shape->is_complex)
        return error_set(error, STATUS_BAD_INPUT, "a picture cannot hold complex numbers");
    int64_t count = shape_elements(shape), width = shape->rank ? shape->sizes[shape->rank - 1] : 1;
    g_autofree uint8_t *levels = g_malloc((size_t)count);
    for (int64_t i = 0; i < count; i++)
        levels[i] = (uint8_t)lrintf(fminf(fmaxf((float)tensor_number(tensor, i), 0), 255));
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)(count / width),
                       .format = PNG_FORMAT_GRAY};
    return png_image_write_to_stdio(&image, stream, false, levels, 0, NULL) ||
           error_set(error, STATUS_HOST_FAULT, "cannot write: %s", image.message);
}
