#include "cli/range_table.h"

#include "cli/paragraph.h"
#include "study/explain/wording/range.h"

#include <stdio.h>

void range_print_verdict(const Range *range) {
    paragraph_print_statements(wording_of_range(range));
    for (guint i = 0; i < range->notes->len; i++)
        paragraph_print("            ", "%s", (char *)range->notes->pdata[i]);
}

static void print_keys(const Range *range) {
    g_autoptr(GArray) rows = wording_of_range_rows(range);
    if (rows->len)
        printf("\nWhat the time rests on, from %d runs with this mapping\n", range->runs);
    for (guint i = 0; i < rows->len; i++) {
        const RangeRow *row = &g_array_index(rows, RangeRow, i);
        printf("  %-32s %-26s %+6.1f%% to %+6.1f%%\n", row->name.chars, row->ends.chars,
               100 * row->low_share, 100 * row->high_share);
    }
}

static void print_part(const DominantPart *part) {
    Text lead = text_of("  %-22s %3.0f%%  ", part->validation->part, 100 * part->share);
    g_autofree char *text = wording_of_validation(part->validation);
    paragraph_print(lead.chars, "%s", text);
}

void range_print_tables(const Range *range) {
    print_keys(range);
    putchar('\n');
    paragraph_print("", "%s", range_caveat);
    for (guint i = 0; i < range->parts->len; i++)
        print_part(&g_array_index(range->parts, DominantPart, i));
}
