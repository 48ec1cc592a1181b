#include "sim/data/tensor_file.h"
#include "tests/support/support.h"

#include <glob.h>

static glob_t files_written_by(const char *script) {
    // Debian's own Python is the one that sees Debian's NumPy.
    g_autoptr(Outcome) outcome =
        shell("PATH=/usr/bin:$PATH python3 tests/sim/%s %s", script, scratch_path(""));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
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
        g_autoptr(Tensor) tensor = tensor_file_read_exact(files.gl_pathv[i], NULL);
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

static const char *const complex_names[] = {"z.npy", "z.csv", "z.cf32"};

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
    {"a.txt", BYTES("1"), "must end in one of .npy, .csv, .png, .cf32"},
    {"a.npy", BYTES("PK\3\4"), "but an archive"},
    {"a.npy", BYTES(NPY("{'descr': '<f4', 'shape': (2,)}")), "cut short in its header"},
    {"a.npy", BYTES(NPY("{'descr': '<U4', 'shape': (2,)}") PAD), "'<U4' is not a type of number"},
    {"a.npy", BYTES(NPY("{'descr': [('a', '<f4')], 'shape': (2,)}") PAD), "records"},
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
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(tensor_file_read(path, &error));
    ck_assert(g_str_has_prefix(error->message, path));
    assert_contains(error->message, refusals[_i].cause);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("tensor files", reads_all_that_numpy_and_pillow_write,
                         reads_records_as_their_numbers_in_order);
    suite_add_loop(suite, gives_back_every_bit, G_N_ELEMENTS(complex_names));
    return suite_add_loop(suite, names_the_file_and_the_cause, G_N_ELEMENTS(refusals));
}
