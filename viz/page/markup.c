#include "viz/page/markup.h"

#include <string.h>

void markup_add(GString *html, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, markup);
}

void markup_begin_section(GString *html, const char *name, const char *heading) {
    markup_add(html, "<section class='ts-%s'>\n<h2>%s</h2>\n", name, heading);
}

void markup_end_section(GString *html) {
    markup_add(html, "</section>\n");
}

void markup_begin_table(GString *html, const char *headings) {
    g_auto(GStrv) columns = g_strsplit(headings, "|", -1);
    markup_add(html, "<div class='ts-table'><table>\n<thead><tr>");
    for (char **heading = columns; *heading; heading++) {
        if (**heading == '>')
            markup_add(html, "<th class='ts-number'>%s</th>", *heading + 1);
        else
            markup_add(html, "<th>%s</th>", *heading);
    }
    markup_add(html, "</tr></thead>\n<tbody>\n");
}

void markup_end_table(GString *html) {
    markup_add(html, "</tbody></table></div>\n");
}

// Bytes stand for room: a letter that takes more of them is most often wider too.
Text markup_shorten(const char *name, int letters) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    size_t length = strlen(valid);
    if (length <= (size_t)letters)
        return text_of("%s", valid);
    const char *head_end = g_utf8_find_prev_char(valid, valid + letters * 2 / 3);
    const char *tail = g_utf8_find_next_char(valid + length - letters / 3 - 1, NULL);
    return text_of("%.*s…%s", (int)(head_end - valid), valid, tail);
}

Text markup_percent(double share) {
    return text_of("%.1f%%", 100 * share);
}
