#include "sim/data/table.h"
#include "tests/fuzz/tensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_each_way(data, size, "csv");
    fuzz_read_tensor(data, size,
                     (ReadOptions){"csv", .has_header = ANSWER_YES, .has_index = ANSWER_YES,
                                   .decimal_mark = ','});
    fuzz_read_tensor(data, size,
                     (ReadOptions){"csv", .has_header = ANSWER_NO, .decimal_mark = '.',
                                   .columns = (char *[]){"2", "1", NULL}});
    g_autoptr(Table) table = table_parse("fuzz.csv", (const char *)data, size, NULL);
    int header = table ? table_find_header(table, "n") : -1;
    double number;
    for (guint row = (guint)header + 1; header >= 0 && row < table_row_count(table); row++)
        table_number(table, row, (guint)table_column(table, (guint)header, "n"), &number, NULL);
    return 0;
}
