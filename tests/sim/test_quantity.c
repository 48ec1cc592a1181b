// Numbers with units, as data sheets print them.
#include "sim/config/quantity.h"
#include "sim/text.h"
#include "tests/support/support.h"

enum { SURE, DOUBTFUL };

static const struct {
    const char *text;
    double value;
    Dimension dimension;
    int certainty;
} good[] = {
    {"1_024", 1024, DIMENSION_NONE, SURE},
    {"1.1 GHz", 1.1e9, DIMENSION_HERTZ, SURE},
    {"1,1 GHz", 1.1e9, DIMENSION_HERTZ, SURE},
    {"800mhz", 8e8, DIMENSION_HERTZ, SURE},
    {"1.1\u00a0GHz", 1.1e9, DIMENSION_HERTZ, SURE},
    {"90 ns", 9e-8, DIMENSION_SECONDS, SURE},
    {"2 MS", 2e-3, DIMENSION_SECONDS, SURE},
    {"1.5 \u00b5s", 1.5e-6, DIMENSION_SECONDS, SURE},
    {"1.5\u202f\u03bcsec", 1.5e-6, DIMENSION_SECONDS, SURE},
    {"625 ps", 6.25e-10, DIMENSION_SECONDS, SURE},
    {"3 nanoseconds", 3e-9, DIMENSION_SECONDS, SURE},
    {"200 cycles", 200, DIMENSION_CYCLES, SURE},
    {"4 MiB", 4194304, DIMENSION_BYTES, SURE},
    {"4 MIB", 4194304, DIMENSION_BYTES, SURE},
    {"32 Bytes", 32, DIMENSION_BYTES, SURE},
    {"256 bit", 32, DIMENSION_BYTES, SURE},
    {"256-bit", 32, DIMENSION_BYTES, SURE},
    {"256BITS", 32, DIMENSION_BYTES, SURE},
    {"4 MB", 4194304, DIMENSION_BYTES, DOUBTFUL},
    {"32kB", 32768, DIMENSION_BYTES, DOUBTFUL},
    {"32 kb", 32768, DIMENSION_BYTES, DOUBTFUL},
    {"8 Gbit", 1073741824, DIMENSION_BYTES, DOUBTFUL},
    {"8 Mb", 1048576, DIMENSION_BYTES, DOUBTFUL},
    {"256 b", 256, DIMENSION_BYTES, DOUBTFUL},
    {"4 Mib", 4194304, DIMENSION_BYTES, DOUBTFUL},
    {"25.6 GB/s", 2.56e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"25.6GBps", 2.56e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"400 MByte / sec", 4e8, DIMENSION_BYTES_PER_SECOND, SURE},
    {"2 GiB/s", 2147483648, DIMENSION_BYTES_PER_SECOND, SURE},
    {"100 Gb/s", 1.25e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"100 Gbit/s", 1.25e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"100 gbps", 1.25e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"25.6 gb/s", 2.56e10, DIMENSION_BYTES_PER_SECOND, DOUBTFUL},
    {"3200 MT/s x 64 bit", 2.56e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"64-bit \u00d7 3.2 GT/s", 2.56e10, DIMENSION_BYTES_PER_SECOND, SURE},
    {"128 bit/cycle", 16, DIMENSION_BYTES_PER_CYCLE, SURE},
    {"1.2 nJ", 1.2e-9, DIMENSION_JOULES, SURE},
    {"75 mW", 0.075, DIMENSION_WATTS, SURE},
};

START_TEST(reads_each_spelling) {
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        Quantity quantity;
        ck_assert_msg(quantity_parse(good[i].text, &quantity), "%s is refused", good[i].text);
        ck_assert_msg(quantity.unit.dimension == good[i].dimension &&
                          (quantity.unit.doubt != NULL) == good[i].certainty,
                      "%s", good[i].text);
        ck_assert_double_eq_tol(quantity_value(quantity), good[i].value, 1e-12 * good[i].value);
    }
}
END_TEST

START_TEST(refuses_the_rest) {
    static const char *const bad[] = {"",          "GHz",         "4x",          "4 M",
                                      "3200 MT/s", "25 GBPS",     "1,100 MHz",   "1,5",
                                      "1,5e3",     "1 GHz 2",     "1 ns/s",      "4 MB/",
                                      "1 kcycles", "2 x 64 bit",  "\xff GHz",    "1e999 GB/s",
                                      "1 B/s/s",   "3 MT/s x 64", "3 MT/s x 1 s"};
    Quantity quantity;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_msg(!quantity_parse(bad[i], &quantity), "'%s' is read", bad[i]);
}
END_TEST

START_TEST(prints_with_a_prefix) {
    ck_assert_str_eq(quantity_text(2.53e10, DIMENSION_BYTES_PER_SECOND, 4).chars, "25.3 GB/s");
    ck_assert_str_eq(quantity_text(1e9, DIMENSION_HERTZ, 4).chars, "1 GHz");
    ck_assert_str_eq(quantity_text(200 / 1.1e9, DIMENSION_SECONDS, 4).chars, "181.8 ns");
    ck_assert_str_eq(quantity_text(0, DIMENSION_SECONDS, 4).chars, "0 s");
}
END_TEST

Suite *test_suite(void) {
    return SUITE("quantity", reads_each_spelling, refuses_the_rest, prints_with_a_prefix);
}
