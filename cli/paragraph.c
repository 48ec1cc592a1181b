#include "cli/paragraph.h"

#include "study/explain/wording/statements.h"

#include <stdio.h>
#include <string.h>

void paragraph_print(const char *lead, const char *format, ...) {
    enum { WIDTH = 96 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int indent = printf("%s", lead), column = indent;
    for (guint i = 0; words[i]; i++) {
        if (i > 0 && (size_t)column + strlen(words[i]) >= WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf(column > indent ? " %s" : "%s", words[i]);
    }
    putchar('\n');
}

void paragraph_print_statements(GArray *taken) {
    g_autoptr(GArray) statements = taken;
    for (guint i = 0; i < statements->len; i++)
        printf("%-12s%s\n", statement_at(statements, i)->label, statement_at(statements, i)->text);
}
