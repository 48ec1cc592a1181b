#include "sim/data/table.h"
#include "tests/support/support.h"

static const char *const same_matrix[] = {
    "1.5,-2,3\n4,5e3,0.25\n",
    "\uFEFF1.5,-2,3\r\n4,5e3,0.25",
    "1.5,-2,3\r4,5e3,0.25\r",
    "1,5;-2;3\n4;5e3;0,25\n",
    "1,5\t-2\t3\t\n4\t5e3\t0,25\t\n",
    "1.5|-2|3\n4|5e3|0.25\n",
    " 1.5 ,\t-2,\t3,\n\n,,,\n4,\t5E+3,\t.25,\n\n",
    "\"1,5\",\"-2\",\"3\"\n\"4\",\"5000\",\"0,25\"\n",
    "Gains, as measured\n\nleft;middle;right\n1.5;-2;3\n4;5000;0.25\n",
    "1.5,\u22122,3\n4,5000,0.25\n",
    "1.5,-2,3\n4,\"5,000.00\",0.25\n",
    "1,5;-2;3\n4;5.000,000;0,25\n",
    "sep=;\n1.5;-2;3\n4;5000;0.25\n",
    "# from numpy.savetxt\n1.5e+00 -2.0e+00 3.0e+00\n4.0e+00 5.0e+03 2.5e-01\n",
};

START_TEST(reads_a_matrix_however_it_was_saved) {
    g_autoptr(Tensor) tensor = read_tensor(scratch_file("m.CSV", same_matrix[_i]));
    g_autofree char *shape = shape_text(&tensor->shape);
    ck_assert_str_eq(shape, "[2, 3]");
    ck_assert_mem_eq(tensor->words, ((float[]){1.5F, -2, 3, 4, 5000, 0.25F}), 6 * sizeof(float));
}
END_TEST

static const char *const same_vector[] = {
    "1+2j,-3j,4\n",
    " (1.0e+00+2.0e+00j)\n (0-3j)\n (4+0j)\n",
    "1+2i\n-3i\n4\n",
    "Real,Imag\n1,2\n0,-3\n4,0\n",
};

START_TEST(reads_complex_vectors) {
    g_autoptr(Tensor) tensor = read_tensor(scratch_file("v.csv", same_vector[_i]));
    ck_assert(tensor->shape.is_complex && tensor->shape.rank == 1 && tensor->shape.sizes[0] == 3);
    static const float expected[] = {1, 2, 0, -3, 4, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_float_eq(tensor->words[i], expected[i]);
}
END_TEST

#define FOUR_SAMPLES "1,2\n3,4\n5,6\n7,8\n"
#define PAIRED "[4] complex: 1 2 3 4 5 6 7 8"

static const char *const headings_of_parts[] = {
    "# I,Q",
    "# I Q",
    "I (V),Q (V)",
    "I [mV];Q [mV]",
    "Re(x),Im(x)",
    "x_re,x_im",
    "x.real,x.imag",
    "RealPart,ImagPart",
    "In-Phase,Quadrature",
    "I (in-phase),Q (quadrature)",
    "ch1_I,ch1_Q",
    "I0,Q0",
    "idata,qdata",
    "xre,xim",
    "\"Realteil\",\"Imaginärteil\"",
    "% S11 real,S11 imag",
    "Capture 3\nI,Q\nV,V",
};

START_TEST(knows_the_parts_by_their_headings) {
    g_autofree char *text = g_strconcat(headings_of_parts[_i], "\n" FOUR_SAMPLES, NULL);
    assert_reading(scratch_file("v.csv", text), (ReadingCase){.values = PAIRED});
}
END_TEST

#define SQUARE "[2, 2]: 5 6 7 8"
#define OCTAVE_MATRIX "# name: a\n# type: matrix\n# rows: 2\n# columns: 2\n 5 6\n 7 8\n"

static const ReadingCase tables[] = {
    // Parts of complex numbers
    {"Q,I\n2,1\n4,3\n", .values = "[2] complex: 1 2 3 4"},
    {"I1,I2,Q1,Q2\n1,3,2,4\n5,7,6,8\n", .values = "[2, 2] complex: 1 2 3 4 5 6 7 8"},
    {"I (V)  Q (V)\n1 2\n3 4\n", .values = "[2] complex: 1 2 3 4"},
    {",I,Q\n0,1,2\n1,3,4\n", .values = "[2] complex: 1 2 3 4"},
    {"Time (s),I,Q\n0,1,2\n0.5,3,4\n", "[2] complex: 1 2 3 4",
     .message = "'Time (s)' is left out (`complex: false`"},
    {"I,Q,gain\n1,2,9\n3,4,9\n", "[2, 3]: 1 2 9 3 4 9", .message = "`complex: true` pairs them"},
    {"I,Q,gain\n1,2,9\n3,4,9\n", "[2] complex: 1 2 3 4", .keys = "columns: [i, 2]"},
    {"I (A),Q (C)\n5,6\n7,8\n", SQUARE, .message = "`complex: true` pairs them"},
    {"I,Q\n5,6\n7,8\n", SQUARE, .keys = "complex: false"},
    {"input,quality\n5,6\n7,8\n", .values = SQUARE},
    {FOUR_SAMPLES, PAIRED, .keys = "complex: true"},
    {"I,Q\n1j,2\n3,4\n", .message = "2:1: '1j' is complex, but its heading"},

    // Row names and indices
    {"\"V1\",\"V2\"\n\"1\",5,6\n\"2\",7,8\n", .values = SQUARE},
    {"\"V1\" \"V2\"\n\"3\" 5 6\n\"9\" 7 8\n", SQUARE, .message = "left out as an index"},
    {"\"V1\" \"V2\"\n5  6\n7  8\n", .values = SQUARE},
    {"\"\",\"V1\",\"V2\"\n\"1\",5,6\n\"2\",7,8\n", .values = SQUARE},
    {"\"\";\"x\"\n\"1\";1,5\n\"2\";2,5\n", .values = "[2]: 1.5 2.5"},
    {"\"x\"\n\"1\" 1.5\n\"2\" 2.5\n", .values = "[2]: 1.5 2.5"},
    {"Unnamed: 0,a,b\n0,5,6\n1,7,8\n", .values = SQUARE},
    {",Unnamed: 0,0,1\n0,0,5,6\n1,1,7,8\n", .values = SQUARE},
    {",a,b\n0,5,6\n1,7,8\n", .values = SQUARE},
    {"\ta\tb\nx\t5\t6\ny\t7\t8\n", .values = SQUARE},
    {",0,1\n0,5,6\n1,7,8\n", .values = SQUARE},
    {",0\n0,1.5\n1,2.5\n", .values = "[2]: 1.5 2.5"},
    {",a,b\n10,5,6\n30,7,8\n", SQUARE, .message = "left out as an index (`index: false`"},
    {",a\n0,6\n1,8\n", "[2, 2]: 0 6 1 8", .keys = "index: false"},
    {"V1,V2\n1,5,6\n2,7,8\n", SQUARE, .message = "`index: false` reads it as data"},
    {"   a  b\n0  5  6\n1  7  8\n", SQUARE, .message = "`index: false` reads it as data"},
    {"Gains, as measured\n1,5,6\n2,7,8\n", .values = "[2, 3]: 1 5 6 2 7 8"},
    {"x\n1,5.5\n2,7.5\n", "[2, 2]: 1 5.5 2 7.5", .message = "`index: true` leaves it out"},
    {"index,a,b\n0,5,6\n1,7,8\n", SQUARE, .message = "numbers the rows"},
    {"left,5,6\nright,7,8\n", SQUARE, .message = "left out as the rows' names"},
    {"left 5 6\nright 7 8\n", SQUARE, .message = "left out as the rows' names"},
    {"when,a,b\n2024-01-31 10:00,5,6\n2024-01-31 10:01,7,8\n", SQUARE, .message = "rows' names"},
    {"time,volts\n5,6\n7,8\n", SQUARE, .message = "`index: true` leaves it out"},
    {"time,volts\n5,6\n7,8\n", "[2]: 6 8", .keys = "index: true"},
    {"a,b\n5,6\n7,8\n", .message = "no column 'c': its columns are 1 to 2, headed 'a', 'b'",
     .keys = "columns: c"},
    {",5,6\n1,7,8\n",
     .message = "1:1: the cell is empty (if this row holds headings, add `header: true`)"},
    {"\"1\" 5 6\n\"2\" 7 8\n", SQUARE, .message = "column 1 numbers the rows"},
    {"\"1\",\"6\"\n\"2\",\"8\"\n", .values = "[2, 2]: 1 6 2 8"},
    {"0,1.5\n1,4.0\n2,7.0\n", "[3, 2]: 0 1.5 1 4 2 7", .message = "`index: true` leaves it out"},
    {"1V,5\n2V,7\n", .message = "1:1: '1V' is not a number"},

    {"b,a,\n5,6,0\n7,8,1\n", SQUARE, .message = "column 3 has no heading"},
    {",a,b\n-,V,V\n0.0,5,6\n1.0,7,8\n", .values = SQUARE},
    {"a,b,verdict\n5,6,good\n7,8,bad\n", SQUARE, .message = "column 3 holds no numbers"},
    {"I,Q\n1,\n3,\n", "[2]: 1 3", .message = "column 'Q' has no values"},
    {"about 1.5\n2\n", "[1]: 2", .message = "may be a mistyped value"},
    {"x\n\"\"\n2\n", "[1]: 2", .message = "line 2 is ignored, but may be a missing first value"},

    // Headers that are numbers
    {"0,1\n1.5,2.0\n", .message = "1:1: this row may be data or the columns' numbers"},
    {"0,1\n1.5,2.0\n", "[2]: 1.5 2", .keys = "header: true"},
    {"0,1\n1.5,2.0\n", "[2, 2]: 0 1 1.5 2", .keys = "header: false"},
    {"0,1,2\n5,6,7\n", "[2, 3]: 0 1 2 5 6 7", .message = "`header: true` leaves it out"},
    {"0,1,2\n3,4,5\n", .values = "[2, 3]: 0 1 2 3 4 5"},
    {"0\n1.5\n2.5\n", "[3]: 0 1.5 2.5", .message = "`header: true` leaves it out"},
    {"a,b\n5,6\n7,8\n", SQUARE, .keys = "header: true"},
    {"10 Hz,20 Hz\n5,6\n7,8\n", SQUARE, .keys = "header: true"},

    // Decimal commas
    {"1,5\n2,25\n3,125\n4,75\n", "[4, 2]: 1 5 2 25 3 125 4 75",
     .message = "`decimal: comma` reads it so"},
    {"1,5\n2,25\n3,125\n4,75\n", "[4]: 1.5 2.25 3.125 4.75", .keys = "decimal: comma"},
    {"5,6\n7,8\n", SQUARE, .keys = "decimal: point"},
    {"5, 6\n7, 8\n", .values = SQUARE},
    {"1,5\n2\n",
     .message = "those above it have 2 (if its commas are decimal, add `decimal: comma`)"},
    {"1,5 2,5\n1.000 4\n", "[2, 2]: 1.5 2.5 1000 4", .keys = "decimal: comma"},
    {"1,5+2,5i;3\n", "[2] complex: 1.5 2.5 3 0", .keys = "decimal: comma"},
    {"1,024;2\n3;4\n", .message = "1:1: '1,024' may be a decimal or thousands (say which mark"},
    {"1,024;2\n3;4\n", "[2, 2]: 1024 2 3 4", .keys = "decimal: point"},
    {"1.024;2,5\n3;4\n", .message = "'1.024' may be a decimal or thousands"},

    // Complex numbers as they are printed
    {"1.0000 + 2.0000i\n(1.0e+00+-2.0e+00j)\n-i\n", .values = "[3] complex: 1 2 1 -2 0 -1"},
    {"z =\n\n   1.0000 + 2.0000i   3.0000 - 4.0000i\n", .values = "[2] complex: 1 2 3 -4"},
    {"[[1. +2.j  3.5-4.j]\n [5. -6.j  7. +8.j]]\n",
     .values = "[2, 2] complex: 1 2 3.5 -4 5 -6 7 8"},
    {"1 -2j 3\n", .values = "[3] complex: 1 0 0 -2 3 0"},
    {"1+i,3-j4,2*I,1 - 2 * 3\n", .message = "1:4: '1 - 2 * 3' is not a number"},
    {"1+i,3-j4,2*I\n", .values = "[3] complex: 1 1 3 -4 0 2"},
    {"i\n-i\n", "[1] complex: 0 -1", .message = "may be imaginary numbers (`header: false`"},
    {"i\n-i\n", "[2] complex: 0 1 0 -1", .keys = "header: false"},
    {"[1 2 3\n 4 5 6]\n", .message = "'[1' is not a number"},

    // Text that only looks like a table
    {"b =\n\n   1.0e+03 *\n\n   1 2\n", .message = "3:1: this factor scales the numbers below"},
    {"b =\r\n  Columns 1 through 2\r\n  1 2\r\n", .message = "2:1: the rows are cut into pieces"},
    {"b(:,:,1) =\n 1 2\n", .message = "1:1: this is one page of several"},
    {OCTAVE_MATRIX, .values = SQUARE},
    {OCTAVE_MATRIX OCTAVE_MATRIX, .message = "7:1: Octave has written a second variable"},
    {"# name: r\n# type: double_range\n# base, limit, increment\n1 4 1\n",
     .message = "2:1: Octave writes this type in a form that is no table (save the array with"},
    {"# name: c\n# type: matrix\n# ndims: 3\n 1 1 1\n 5\n", .message = "Octave writes this type"},
    {"[1. 2. ... 8. 9.]\n", .message = "1:1: NumPy has left values out"},
    {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n",
     .message = "1:1: Matrix Market files are not read"},

    // Missing values
    {"1\n\"\"\n3\n", .message = "m.csv:2:1: a value is missing"},
    {"x\r1\r3\r\"\"\r", .message = "m.csv:4:1: a value is missing"},
    {"5,6\n\"\",\"\"\n7,8\n", .message = "m.csv:2:1: a value is missing"},
    {"1\n\n3\n", "[2]: 1 3", .message = "ignored, from line 2"},
    {"5;6\n;\n7;8\n", SQUARE, .message = "ignored, from line 2"},
    {"\n5;6\n7;8\n;\n\n", .values = SQUARE},
    {"None\n1\n", .message = "1:1: 'None' is not a number"},
    {"#DIV/0!,2\n3,4\n", .message = "m.csv:1:1: '#DIV/0!' is not a number"},
    {"#N/A\n3\n", .message = "m.csv:1:1: '#N/A' is not a number"},
    {"NA,NA\n1,2\n", .message = "m.csv:1:1: 'NA' is not a number"},
    {"1,2,3\r\n\r\n4,,6\r\n", .message = "m.csv:3:2: the cell is empty"},
    {"1,2,3\n4,5\n", .message = "m.csv:2:1: the row has 2 values, but those above it have 3"},

    {"9007199254740993\n18446744073709551557\n-9223372036854775807\n0.5\n",
     "[4]: 9007199254740993 18446744073709551557 -9223372036854775807 0.5", .keeps_type = true},
    {"1,2\n3,4x\n", .message = "m.csv:2:2: '4x' is not a number"},
    {"4x\n1\n", .message = "m.csv:1:1: '4x' is not a number"},
    {"1,(3)\n", .message = "m.csv:1:2: '(3)' is not a number"},
    {"1,0x10\n", .message = "'0x10' is not a number"},
    {"1;10,24.5\n2;3\n", .message = "m.csv:1:2: '10,24.5' is not a number"},
    {"nan,nan\n1,2\n", .message = "element [0, 0] is NaN"},
    {"1,1e39\n", .message = "element [1] is infinite"},
    {"1,2\n3,\"4\n5,6\n", .message = "m.csv:2:2: a quote is never closed"},
    {"a,b\n\xe9,2\n", .message = "m.csv:2: not UTF-8"},
    {"a,b\n", .message = "it holds no values"},
    {"", .message = "it holds no values"},
};

START_TEST(reads_a_table_as_it_was_meant_or_says_why_not) {
    assert_reading(scratch_file("m.csv", tables[_i].file), tables[_i]);
}
END_TEST

START_TEST(finds_a_header_under_a_title) {
    static const char text[] = "My runs\n\nName;Delay Cycles\n\"two\nlines\";1,250\nb;0,5\n";
    g_autoptr(Table) table = table_parse("t.csv", text, strlen(text), NULL);
    double number;
    ck_assert_int_eq(table_find_header(table, "delay_cycles"), 1);
    ck_assert_int_eq(table_column(table, 1, "delay_cycles"), 1);
    ck_assert_int_eq(table_row(table, 3)->line, 6);
    ck_assert(table_number(table, 2, 1, &number, NULL));
    ck_assert_double_eq(number, 1.25);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("table", finds_a_header_under_a_title);
    suite_add_loop(suite, reads_a_matrix_however_it_was_saved, G_N_ELEMENTS(same_matrix));
    suite_add_loop(suite, reads_complex_vectors, G_N_ELEMENTS(same_vector));
    suite_add_loop(suite, knows_the_parts_by_their_headings, G_N_ELEMENTS(headings_of_parts));
    return suite_add_loop(suite, reads_a_table_as_it_was_meant_or_says_why_not,
                          G_N_ELEMENTS(tables));
}
