#include "sim/data/table.h"
#include "sim/data/tensor_file.h"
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

static const char *const refusals[][2] = {
    {"1,2\n3,4x\n", "m.csv:2:2: '4x' is not a number"},
    {"4x\n1\n", "m.csv:1:1: '4x' is not a number"},
    {"1,(3)\n", "m.csv:1:2: '(3)' is not a number"},
    {"#DIV/0!,2\n3,4\n", "m.csv:1:1: '#DIV/0!' is not a number"},
    {"#N/A\n3\n", "m.csv:1:1: '#N/A' is not a number"},
    {"NA,NA\n1,2\n", "m.csv:1:1: 'NA' is not a number"},
    {"0,1\n1.5,2.0\n", "m.csv:1:1: this row may be data or the columns' numbers"},
    {",0,1\n0,1.5,2.0\n", "m.csv:1:1: the cell is empty (fill it or, if it heads row names"},
    {"\"\",\"V1\"\n\"1\",5\n", "m.csv:1:1: the cell is empty (fill it or, if it heads row names"},
    {"1,0x10\n", "'0x10' is not a number"},
    {"1,2,3\r\n\r\n4,,6\r\n", "m.csv:3:2: the cell is empty"},
    {"1,2,3\n4,5\n", "m.csv:2:1: the row has 2 values, but those above it have 3"},
    {"1,024;2\n3;4\n", "m.csv:1:1: '1,024' may be a decimal or thousands"},
    {"1.024;2,5\n3;4\n", "'1.024' may be a decimal or thousands"},
    {"1;10,24.5\n2;3\n", "m.csv:1:2: '10,24.5' is not a number"},
    {"nan,nan\n1,2\n", "element [0, 0] is NaN"},
    {"1,1e39\n", "element [1] is infinite"},
    {"1,2\n3,\"4\n5,6\n", "m.csv:2:2: a quote is never closed"},
    {"a,b\n\xe9,2\n", "m.csv:2: not UTF-8"},
    {"a,b\n", "it holds no values"},
    {"", "it holds no values"},
};

START_TEST(names_the_cell_and_the_cause) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(tensor_file_read(scratch_file("m.csv", refusals[_i][0]), &error));
    ck_assert_int_eq(error->code, STATUS_BAD_INPUT);
    assert_contains(error->message, refusals[_i][1]);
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
    return suite_add_loop(suite, names_the_cell_and_the_cause, G_N_ELEMENTS(refusals));
}
