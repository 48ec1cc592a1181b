#include "sim/data/formats/png.h"

#include <png.h>

enum { MAX_PIXELS = 1 << 28 };

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    if (fread(bytes, 1, count, png_get_io_ptr(png)) != count)
        png_error(png, "the file is cut short");
}

static void fail_to_read(png_structp png, png_const_charp cause) {
    error_set(png_get_error_ptr(png), STATUS_BAD_INPUT, "cannot read it as PNG: %s", cause);
    png_longjmp(png, 1);
}

static void fail_to_write(png_structp png, png_const_charp cause) {
    error_set(png_get_error_ptr(png), STATUS_HOST_FAULT, "cannot write: %s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp warning) {
    (void)png, (void)warning;
}

// libpng's own limit is a million pixels a side.
static void lift_side_limits(png_structp png) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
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

static void put_grey_levels(Reading *reading, png_bytepp rows, int64_t width) {
    static const int weights[] = {299, 587, 114};
    for (int64_t pixel = reading->first_word; pixel < reading->end_word; pixel++) {
        png_bytep colours = &rows[pixel / width][pixel % width * 6];
        int sum = 0;
        for (int64_t colour = 0; colour < 3; colour++)
            sum += weights[colour] * png_get_uint_16(&colours[2 * colour]);
        reading_put(reading, pixel, (float)(sum / (1000.0 * 257)));
    }
}

// The size stands at a fixed place in the header, so it is known before anything is allocated.
static bool read_header(FILE *stream, Shape *shape, int *depth, GError **error) {
    png_byte header[25] = {0};
    if (fread(header, 1, sizeof header, stream) < 24 || png_sig_cmp(header, 0, 8) != 0)
        return error_set(error, STATUS_BAD_INPUT, "not a PNG picture");
    rewind(stream);
    png_uint_32 width = png_get_uint_32(header + 16), height = png_get_uint_32(header + 20);
    *shape = (Shape){2, .sizes = {height, width}};
    *depth = header[24];
    return shape_elements(shape) <= MAX_PIXELS ||
           error_set(error, STATUS_BAD_INPUT, "a picture of %u x %u is past the limit of %d pixels",
                     width, height, MAX_PIXELS);
}

bool png_picture_read(Reading *reading, GError **error) {
    // Grey levels have fractions, whatever the picture's own type.
    StoredArray array = {.type = NUMBER_FLOAT32};
    int depth = 0;
    if (!read_header(reading->stream, &array.shape, &depth, error) ||
        !reading_select(reading, &array, error))
        return false;
    reading->origin.type = (NumberType){'u', depth > 8 ? 2 : 1};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail_to_read, ignore);
    png_infop info = png_create_info_struct(png);
    lift_side_limits(png);
    png_set_read_fn(png, reading->stream, read_bytes);
    bool is_read = read_pixels(png, info);
    if (is_read)
        put_grey_levels(reading, png_get_rows(png, info), array.shape.sizes[1]);
    png_destroy_read_struct(&png, &info, NULL);
    return is_read;
}

static bool write_pixels(png_structp png, png_infop info, const Tensor *tensor, png_bytep row) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    int64_t width = shape_last_size(&tensor->shape),
            height = shape_elements(&tensor->shape) / width;
    png_set_IHDR(png, info, (png_uint_32)width, (png_uint_32)height, 8, PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = 0; x < width; x++)
            number_store_nearest(&row[x], NUMBER_BYTE, tensor_number(tensor, y * width + x));
        png_write_row(png, row);
    }
    png_write_end(png, info);
    return true;
}

bool png_picture_write(const Tensor *tensor, FILE *stream, GError **error) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail_to_write, ignore);
    png_infop info = png_create_info_struct(png);
    lift_side_limits(png);
    png_init_io(png, stream);
    g_autofree png_bytep row = g_malloc((size_t)shape_last_size(&tensor->shape));
    bool is_written = write_pixels(png, info, tensor, row);
    png_destroy_write_struct(&png, &info);
    return is_written;
}
