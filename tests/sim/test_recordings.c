#include "sim/data/formats/tensor_file.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <unistd.h>

#define EIGHT "[8]: 1 2 3 4 5 6 7 8"
#define PAIRED "[4] complex: 1 2 3 4 5 6 7 8"
#define WAVES "[2, 3] complex: 0 -1 1 -2 2 -3 3 -4 4 -5 5 -6"

static const ReadingCase recordings[] = {
    {"f32.bin", EIGHT, .keys = "format: f32"},
    {"f64_be.bin", EIGHT, .keys = "format: f64_be"},
    {"s32_be.bin", EIGHT, .keys = "format: INT32_BE"},
    {"u16.bin", EIGHT, .keys = "format: u16le"},
    {"s8.bin", PAIRED, .keys = "format: cs8"},
    {"s16.bin", PAIRED, .keys = "format: cs16"},
    {"s16_be.bin", PAIRED, .keys = "format: ci16_be"},
    {"f64.bin", PAIRED, .keys = "format: cf64"},
    {"f32.bin", PAIRED, .keys = "format: complex64"},
    {"radio.cu8", .values = "[2] complex: -127.5 127.5 -0.5 0.5"},
    {"radio.cu8", "[2] complex: -127.5 127.5 -0.5 0.5", .keeps_type = true},
    {"radio.cu8", "[4]: 0 255 127 128", .keys = "format: u8"},
    {"s16.bin", .message = "unknown format 's12'", .keys = "format: s12"},
    {"negative.cf32", .message = "is NaN (if its samples are not cf32, `format` must say"},
    {"table.dat", .values = "[2, 4]: 1 2 3 4 5 6 7 8"},
    {"table.f32", "[2, 4]: 1 2 3 4 5 6 7 8", .keys = "format: csv"},
    {"ascii.mat", .values = "[2]: 1 2"},

    // Parts and shapes
    {"s16.bin", "[2] complex: 3 4 5 6", .keys = "format: cs16, offset: 1, count: 2"},
    {"s16.bin", "[2, 3]: 3 4 5 6 7 8", .keys = "format: s16, header_bytes: 4, shape: [-1, 3]"},
    {"s16.bin", PAIRED, .keys = "format: s16, complex: true"},
    {"s16.bin", PAIRED, .keys = "format: s16, complex: true, shape: [-1, 2]"},
    {"s16.bin", "[2, 2] complex: 1 2 3 4 5 6 7 8",
     .keys = "format: s16, complex: true, shape: [2, 2]"},
    {"s16.bin", "[4, 2]: 1 2 3 4 5 6 7 8", .keys = "format: cs16, complex: false"},
    {"s16.bin", .message = "do not make [-1, 3]: 2 are left over",
     .keys = "format: s16, shape: [-1, 3]"},
    {"s16.bin", .message = "only one of them may be -1", .keys = "format: s16, shape: [-1, -1]"},
    {"s16.bin", .message = "offset is 4, but it holds only 4 samples",
     .keys = "format: cs16, offset: 4"},
    {"s16.bin", .message = "from offset 1 on it holds only 3 samples",
     .keys = "format: cs16, offset: 1, count: 4"},
    {"s16.bin", .message = "`count: 3` takes the whole ones",
     .keys = "format: cs16, header_bytes: 2"},
    {"s16.bin", .message = "`name` is for files of several arrays", .keys = "format: s16, name: x"},
    {"pairs.npy", PAIRED, .keys = "complex: true"},
    {"pairs.npy", "[2, 4]: 1 3 5 7 2 4 6 8", .keys = "transpose: true"},
    {"pairs.npy", "[2, 2]: 3 4 5 6", .keys = "offset: 2, count: 4"},
    {"pairs.npy", "[3]: 2 3 4", "cut the rows of [4, 2]", .keys = "offset: 1, count: 3"},
    {"plain.pgm", .message = "pairs up a last axis of 2, but its shape is [2, 3]",
     .keys = "complex: true"},
    {"cube.csv", "[2]: 22 23", .keys = "offset: 22, shape: -1"},

    // NumPy
    {"parts.npy", .values = "[2] complex: 1 2 3 4"},
    {"parts.npy", "[2, 2]: 2 1 4 3", .keeps_type = true},
    {"dated.npy", .message = "its field 'when' has type '<M8[ns]'", .keeps_type = true},
    {"awkward.npy", "[1, 4]: 1 2 3 4", .keeps_type = true},
    {"one.npz", .values = EIGHT},
    {"two.npz", WAVES, .keys = "name: waves"},
    {"two.npz", .message = "`name` must choose one of cube, waves"},
    {"two.npz", .message = "named 'wave', but has cube, waves", .keys = "name: wave"},
    {"long.npz", "[2]: 70001 70002", .keys = "offset: 70001, count: 2"},
    {"long-compressed.npz", "[2]: 99998 99999", .keys = "offset: 99998"},
    {"damaged.npz", .message = "it is damaged"},
    {"huge.npz", .message = "shape [17179869184] is past the limit"},

    // MATLAB
    {"v5.mat", WAVES, .keys = "name: waves"},
    {"v7.mat", WAVES, .keys = "name: waves"},
    {"v73.mat", WAVES, .keys = "name: waves"},
    {"v5.mat", WAVES, .keys = "name: radar.echo"},
    {"v7.mat", WAVES, .keys = "name: radar.echo"},
    {"v7.mat", EIGHT, .keys = "name: row"},
    {"v7.mat", .message = "one of cube, waves, row, radar.echo"},
    {"v4.mat", .values = EIGHT},
    {"octave.mat", .message = "is no MAT-file of version 4 to 7.3"},
    {"cut-v4.mat", .message = "it is cut short"},
    {"cut.mat", .message = "it is cut short"},
    {"damaged.mat", .message = "it is damaged"},
    {"huge.mat", .message = "shape [65536, 65536] is past the limit"},

    // Sound, SigMF and PGM
    {"mono.wav", .values = "[8]: -1 -2 -3 -4 -5 -6 -7 -8"},
    {"deep.wav", "[2]: -7 -8", .keys = "offset: 6"},
    {"stereo.wav", "[2, 2]: -3 -4 -5 -6", .keys = "offset: 1, count: 2"},
    {"stereo.wav", "[2] complex: -3 -4 -5 -6", .keys = "offset: 1, count: 2, complex: true"},
    {"cut.wav", "[2]: -1 -2", .message = "may have been cut short"},
    {"iq.sigmf-meta", .values = PAIRED},
    {"iq.sigmf-data", PAIRED, .keys = "format: sigmf"},
    {"iq.sigmf", .values = PAIRED},
    {"two.sigmf-meta", "[1, 2] complex: 5 6 7 8", .keys = "offset: 1"},
    {"foreign.sigmf-meta", .values = "[5]: 3 4 5 6 7"},
    {"untyped.sigmf-meta", .message = "has no core:datatype"},
    {"plain.pgm", .values = "[2, 3]: 0 1 2 30 40 100"},
    {"bytes.img", .values = "[2, 3]: 10 32 2 30 40 255"},
    {"deep.pgm", .values = "[1, 2]: 1 4095"},
};

// Each holds 0 to 23 in shape [2, 3, 2, 2], in row order or in column order.
static void assert_every_part_of_the_cube(const char *file, const char *name) {
    for (int offset = 0; offset < 24; offset++) {
        for (int count = 1; offset + count <= 24; count += 1 + offset % 3) {
            g_autofree char *keys =
                g_strdup_printf("offset: %d, count: %d, shape: -1, %s", offset, count, name);
            g_autoptr(GString) values = g_string_new(NULL);
            g_string_printf(values, "[%d]:", count);
            for (int i = 0; i < count; i++)
                g_string_append_printf(values, " %d", offset + i);
            assert_reading(scratch_path(file), (ReadingCase){.values = values->str, .keys = keys});
        }
    }
}

static void assert_doubted(const char *file, const char *format, const char *doubt) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    ReadOptions options = {.format = format};
    tensor_unref(tensor_file_read(scratch_path(file), &options, &(Origin){0}, notes, NULL));
    ck_assert_uint_gt(notes->len, 0);
    assert_contains((char *)notes->pdata[0], doubt);
}

// In one test, because Python is slow to start.
START_TEST(reads_what_other_programs_write) {
    write_samples("write_recordings.py");
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++)
        assert_reading(scratch_path(recordings[i].file), recordings[i]);

    assert_every_part_of_the_cube("cube.npy", "");
    assert_every_part_of_the_cube("fortran.npy", "");
    const char *const containers[] = {"two.npz", "v5.mat", "v7.mat", "v73.mat"};
    for (size_t i = 0; i < G_N_ELEMENTS(containers); i++)
        assert_every_part_of_the_cube(containers[i], "name: cube");

    assert_doubted("quiet.cf32", NULL, "denormal, tiny or huge");
    assert_doubted("f32_be.bin", "f32", "denormal, tiny or huge");
    assert_doubted("table.f32", NULL, "looks like text");
    assert_doubted("mono.wav", "s16", "but is a wav file");
}
END_TEST

static const ReadingCase outputs[] = {
    {"s16", "[4]: -32768 -2 2 32767", .message = "2 of its 4 numbers are out of the range of s16"},
    {"cs32_be", .values = "[4] complex: -40000 0 -2 0 2 0 40000 0"},
    {"cu8", "[4] complex: -127.5 0.5 -1.5 0.5 2.5 0.5 127.5 0.5", .message = "were clipped"},
    {"f64", .values = "[4]: -40000 -1.5 2.5 40000"},
    {"pgm", .values = "[1, 4]: 0 0 2 255"},
};

START_TEST(writes_samples_rounded_and_says_what_it_clipped) {
    const Tensor tensor = {
        {1, .sizes = {4}}, NUMBER_FLOAT32, .words = (float[]){-40000, -1.5F, 2.5F, 40000}};
    const char *path = scratch_path("out.bin"), *format = outputs[_i].file;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Output) output = tensor_file_write(path, format, &tensor, notes, NULL);
    ck_assert(output_commit(output, NULL));
    g_autofree char *keys = g_strconcat("format: ", format, NULL);
    assert_reading(path, (ReadingCase){.values = outputs[_i].values, .keys = keys});
    ck_assert_uint_eq(notes->len, outputs[_i].message != NULL);
    if (outputs[_i].message)
        assert_contains((char *)notes->pdata[0], outputs[_i].message);
}
END_TEST

START_TEST(a_picture_may_be_more_than_a_million_pixels_wide) {
    enum { WIDTH = 1000001 };
    g_autofree float *levels = g_new0(float, WIDTH);
    levels[WIDTH - 1] = 77;
    const char *path = scratch_tensor("wide.png", (Shape){2, .sizes = {1, WIDTH}}, levels);
    assert_reading(path, (ReadingCase){.values = "[2]: 0 77", .keys = "offset: 999999, shape: 2"});
}
END_TEST

// The file is a hole but for its last samples, so it takes no room.
START_TEST(takes_the_end_of_a_very_long_recording) {
    const int64_t samples = INT64_C(25000000000);
    const char *path = scratch_path("long.cs16");
    g_autoptr(FILE) file = fopen(path, "w");
    ck_assert_int_eq(pwrite(fileno(file), (int16_t[]){1, 2, 3, 4}, 8, 4 * (samples - 2)), 8);
    g_autofree char *keys = g_strdup_printf("offset: %" PRId64, samples - 3);
    assert_reading(path, (ReadingCase){.values = "[3] complex: 0 0 1 2 3 4", .keys = keys});
    assert_reading(path, (ReadingCase){.message = "words (`offset` and `count` take a part"});

    scratch_file("a.yaml",
                 "machine: coolidge\nkernel: fft\ninputs: {x: {file: long.cs16, count: 64}}\n"
                 "sweep: {inputs.x.offset: [0, 24999999936]}\n");
    g_autoptr(Outcome) sweep = shell("cd %s && tilesim sweep a.yaml -o a.csv", scratch_path(""));
    ck_assert_msg(sweep->status == 0, "%s", sweep->err);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("recordings", reads_what_other_programs_write,
                         a_picture_may_be_more_than_a_million_pixels_wide,
                         takes_the_end_of_a_very_long_recording);
    return suite_add_loop(suite, writes_samples_rounded_and_says_what_it_clipped,
                          G_N_ELEMENTS(outputs));
}
