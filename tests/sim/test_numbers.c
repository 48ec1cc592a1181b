// Rounding to the narrow types, against values worked out from their formats.
#include "sim/data/block_float.h"
#include "tests/support/support.h"

#include <math.h>

static const struct {
    NumberType type;
    double value, rounded;
    int saturations;
} roundings[] = {
    {{'f', 2}, 2049, 2048, 0},
    {{'f', 2}, 2051, 2052, 0},
    {{'f', 2}, 65519.99, 65504, 0},
    {{'f', 2}, 65520, 65504, 1},
    {{'f', 2}, -1e30, -65504, 1},
    {{'f', 2}, 0x1p-25, 0, 0},
    {{'f', 2}, 0x1.01p-25, 0x1p-24, 0},
    {{'f', 2}, INFINITY, INFINITY, 0},
    {{'b', 2}, 257, 256, 0},
    {{'b', 2}, 259, 260, 0},
    {{'b', 2}, 0x1.ffp127, 0x1.fep127, 1},
    {{'b', 2}, 0x1.8p-133, 0x1p-132, 0},
    {{'i', 1}, 127.5, 127, 1},
    {{'i', 1}, -128.5, -128, 0},
    {{'u', 1}, -0.5, 0, 0},
    {{'u', 1}, -0.6, 0, 1},
    {{'i', 2}, -2.5, -2, 0},
    {{'i', 2}, NAN, 0, 0},
    {{'i', 4}, 16777217, 16777217, 0},
    {{'i', 4}, 0x1p31, 2147483647, 1},
};

START_TEST(a_value_rounds_to_even_and_saturates) {
    NumberType type = roundings[_i].type;
    int64_t saturations = 0, array[1];
    number_put((char *)array, type, 1, number_rounded(type, roundings[_i].value, &saturations));
    ck_assert_double_eq(number_at((char *)array, type, 1), roundings[_i].rounded);
    ck_assert_int_eq(saturations, roundings[_i].saturations);
}
END_TEST

static double half_of(int code) {
    int exponent = code >> 10, fraction = code & 1023;
    return exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
}

START_TEST(every_half_is_itself_and_a_tie_goes_to_the_even_one) {
    int wrong = 0;
    for (uint16_t code = 0; code < 0x7bff; code++) {
        double value = half_of(code), tie = (value + half_of(code + 1)) / 2;
        uint16_t stored, of_tie;
        number_store(&stored, NUMBER_FLOAT16, value);
        number_store(&of_tie, NUMBER_FLOAT16, tie);
        wrong += stored != code || number_at((char *)&code, NUMBER_FLOAT16, 0) != value ||
                 of_tie != code + code % 2;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

// The largest is between 4 and 8, so a step is 1/16 in bfp8 and 1 in bfp4.
START_TEST(a_block_takes_the_exponent_of_its_largest) {
    const float numbers[BLOCK_NUMBERS] = {7.99F, -5, 2.5F, 3.5F, 0.09375F, 0.03125F, -0.6F};
    const double in_bfp8[BLOCK_NUMBERS] = {7.9375, -5, 2.5, 3.5, 0.125, 0, -0.625};
    const double in_bfp4[BLOCK_NUMBERS] = {7, -5, 2, 4, 0, 0, -1};
    NumberType type = _i ? NUMBER_BFP4 : NUMBER_BFP8;
    char block[17];
    ck_assert_int_eq(block_float_store(block, number_bits(type), numbers), 0);
    ck_assert_int_eq((uint8_t)block[0], 129);
    for (int i = 0; i < BLOCK_NUMBERS; i++)
        ck_assert_double_eq(number_at(block, type, i), _i ? in_bfp4[i] : in_bfp8[i]);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("numbers", every_half_is_itself_and_a_tie_goes_to_the_even_one);
    suite_add_loop(suite, a_block_takes_the_exponent_of_its_largest, 2);
    return suite_add_loop(suite, a_value_rounds_to_even_and_saturates, G_N_ELEMENTS(roundings));
}
