#include "sim/data/table.h"
#include "sim/data/table_tensor.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Tensor) tensor = table_tensor_decode(data, size, &error);
    fuzz_expect_outcome(tensor, error);
    g_clear_error(&error);
    g_autoptr(Tensor) exact = table_tensor_decode_exact(data, size, &error);
    fuzz_expect_outcome(exact, error);
    g_autoptr(Table) table = table_parse("fuzz.csv", (const char *)data, size, NULL);
    int header = table ? table_find_header(table, "n") : -1;
    double number;
    for (guint row = (guint)header + 1; header >= 0 && row < table_row_count(table); row++)
        table_number(table, row, (guint)table_column(table, (guint)header, "n"), &number, NULL);
    return 0;
}
