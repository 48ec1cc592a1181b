#include "sim/data/formats/tensor_file.h"
#include "tests/support/support.h"

#include <glob.h>

static glob_t files_written_by(const char *script) {
    write_samples(script);
    glob_t files;
    glob(scratch_path("*"), 0, NULL, &files);
    return files;
}

START_TEST(reads_all_that_numpy_and_pillow_write) {
    static const float expected[] = {0, 1, 2, 30, 40, 100};
    glob_t files = files_written_by("write_samples.py");
    ck_assert_uint_eq(files.gl_pathc, 15 * 2 * 2 * 3 + 7);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autoptr(Tensor) tensor = read_tensor(files.gl_pathv[i]);
        ck_assert(tensor->shape.sizes[0] == 2 && tensor->shape.sizes[1] == 3);
        for (size_t j = 0; j < G_N_ELEMENTS(expected); j++)
            ck_assert_msg(tensor->words[j << tensor->shape.is_complex] == expected[j], "%s",
                          files.gl_pathv[i]);
    }
    globfree(&files);
}
END_TEST

START_TEST(reads_records_as_their_numbers_in_order) {
    glob_t files = files_written_by("write_records.py");
    ck_assert_uint_eq(files.gl_pathc, 8);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autoptr(Tensor) tensor = read_exact_tensor(files.gl_pathv[i]);
        ck_assert_msg(tensor, "%s", files.gl_pathv[i]);
        g_autofree char *shape = shape_text(&tensor->shape);
        ck_assert_str_eq(shape, "[2, 3, 5]");
        for (int64_t j = 0; j < 6; j++) {
            long double expected[] = {j, 0x1p62L + j, -j, (double)j / 10, j + 0.5L};
            for (int64_t field = 0; field < 5; field++)
                ck_assert_msg(tensor_number(tensor, 5 * j + field) == expected[field], "%s",
                              files.gl_pathv[i]);
        }
    }
    globfree(&files);
}
END_TEST

static const char *const complex_names[] = {"z.npy", "z.csv", "z.cf32",
                                            "z.txt", "z.tsv", "z.cf64_be"};

START_TEST(gives_back_every_bit) {
    static const float words[] = {0.1F, -1e-30F, 3.4e38F, 1.0F / 3, 0, 16777215};
    g_autoptr(Tensor) tensor =
        read_tensor(scratch_tensor(complex_names[_i], (Shape){1, {3}, true}, words));
    ck_assert_int_eq(shape_words(&tensor->shape), 6);
    ck_assert_mem_eq(tensor->words, words, sizeof words);
}
END_TEST

#define NPY(header) "\x93NUMPY\x01\x00\x46\x00" header
#define BYTES(text) text, sizeof(text) - 1
#define PAD "                                                                      "

static const struct {
    const char *name, *bytes;
    size_t size;
    const char *cause;
} refusals[] = {
    {"a.bin", BYTES("\1\0\2\0"), "`format` must say what its samples are"},
    {"a.csv.gz", BYTES("\x1f\x8b\x08\0"), "unpack it with gunzip"},
    {"a.npy", BYTES("PK\3\4"), "not a .npz file, or one that is cut short"},
    {"a.npy", BYTES(NPY("{'descr': '<f4', 'shape': (2,)}")), "cut short in its header"},
    {"a.npy", BYTES(NPY("{'descr': '<U4', 'shape': (2,)}") PAD), "'<U4' is not a type of number"},
    {"a.npy", BYTES(NPY("{'descr': [('', '|V4')], 'shape': (2,)}") PAD), "hold no numbers"},
    {"a.pgm", BYTES("P6 1 1 255 abc"), "not a PGM picture"},
    {"a.pgm", BYTES("P5 99999 99999 255 abc"), "cut short of its 99999 x 99999 pixels"},
    {"a.pgm", BYTES("P2 2 1 9 3 10"), "pixel 1 is above"},
    {"a.wav", BYTES("RIFF\0\0\0\0WAVE"), "cannot read it as WAV"},
    {"a.mat", BYTES("MATLAB 5.0 MAT-file\0"), "is no MAT-file of version 4 to 7.3"},
    {"a.sigmf-meta", BYTES("{\"global\": \n?"), "a.sigmf-data: cannot read"},
    {"a.sigmf-data", BYTES("1234"), "a.sigmf-meta: cannot read"},
    {"a.npy", BYTES(NPY("{'descr': '<f4', 'shape': (-2,)}") PAD), "no valid shape"},
    {"a.npy", BYTES(NPY("{'descr': '<f4', 'shape': (4294967296, 4294967296)}") PAD), "cut short"},
    {"a.cf32", BYTES("123456789"), "no whole number of 8-byte samples"},
    {"a.png", BYTES("GIF89a"), "not a PNG picture"},
    {"a.png", BYTES("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0"), "65536 x 65536 is past"},
    {"a.png", BYTES("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1"), "the file is cut short"},
};

START_TEST(names_the_file_and_the_cause) {
    const char *path = scratch_path(refusals[_i].name);
    ck_assert(file_write(path, refusals[_i].bytes, refusals[_i].size, NULL));
    assert_reading(path, (ReadingCase){.message = path});
    assert_reading(path, (ReadingCase){.message = refusals[_i].cause});
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("tensor files", reads_all_that_numpy_and_pillow_write,
                         reads_records_as_their_numbers_in_order);
    suite_add_loop(suite, gives_back_every_bit, G_N_ELEMENTS(complex_names));
    return suite_add_loop(suite, names_the_file_and_the_cause, G_N_ELEMENTS(refusals));
}
