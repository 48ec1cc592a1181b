#include "sim/data/formats/text_value.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

#define SPACES " \t"

static bool is_unit(char letter) {
    return letter && strchr("ijIJ", letter);
}

// With no sign. Returns its end, or the text itself if there is none.
static const char *scan_number(const char *text, long double *number) {
    char *end, *whole_end;
    *number = g_ascii_strtod(text, &end);
    bool is_hexadecimal = *text == '0' && g_ascii_tolower(text[1]) == 'x';
    if (end == text || is_hexadecimal || strchr("+-" SPACES, *text))
        return text;
    if (*number >= 0x1p53) {
        guint64 whole = g_ascii_strtoull(text, &whole_end, 10);
        bool fits = errno == 0;
        whole_end += *whole_end == '.' ? 1 + strspn(whole_end + 1, "0") : 0;
        *number = fits && whole_end == end ? (long double)whole : *number;
    }
    return end;
}

// A real number or an imaginary one, with an optional sign.
static const char *scan_term(const char *text, long double *number, bool *is_imaginary) {
    int sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    const char *end = scan_number(text, number);
    if (end > text) {
        end += *end == '*' && is_unit(end[1]);
        *is_imaginary = is_unit(*end);
        end += *is_imaginary;
    } else if (is_unit(*text)) {
        // "I2" and "i2" are more likely the names of channels.
        end = *text == 'j' ? scan_number(text + 1, number) : text + 1;
        *number = end == text + 1 ? 1 : *number;
        *is_imaginary = true;
    } else {
        return NULL;
    }
    *number *= sign;
    return end;
}

// What follows a real part: "+2j", " - 2i", or NumPy's "+-2j" and " +2.j".
static const char *scan_imaginary_part(const char *text, bool joins_words, long double *part) {
    const char *sign = text + strspn(text, SPACES);
    if (*sign != '+' && *sign != '-')
        return NULL;
    const char *term = sign + 1 + strspn(sign + 1, SPACES);
    bool is_next_word = sign > text && term == sign + 1;
    bool is_imaginary = false;
    const char *end = scan_term(term, part, &is_imaginary);
    if (!end || !is_imaginary || (is_next_word && !joins_words))
        return NULL;
    *part = *sign == '-' ? -*part : *part;
    return end;
}

const char *text_value_scan(const char *text, bool joins_words, TextValue *value) {
    *value = (TextValue){0};
    bool is_bracketed = *text == '(';
    long double first;
    const char *end = scan_term(text + is_bracketed, &first, &value->has_imaginary);
    if (!end)
        return NULL;
    value->has_real = !value->has_imaginary;
    if (value->has_real)
        value->real = first;
    else
        value->imaginary = first;

    long double second;
    const char *longer =
        value->has_real ? scan_imaginary_part(end, joins_words || is_bracketed, &second) : NULL;
    if (longer) {
        value->imaginary = second;
        value->has_imaginary = true;
        end = longer;
    }
    // Only a complex number has brackets: to an accountant, (3) is -3.
    if (is_bracketed && (!value->has_imaginary || *end++ != ')'))
        return NULL;
    return !*end || g_ascii_isspace(*end) ? end : NULL;
}

bool text_value_parse(const char *text, TextValue *value) {
    const char *end = text_value_scan(text + strspn(text, SPACES), true, value);
    return end && !end[strspn(end, SPACES)];
}

bool text_value_is_missing(const char *text) {
    static const char *const words[] = {"NA",      "N/A", "<NA>", "None", "null",
                                        "missing", "NaT", "-",    "--",   "?"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return *text == '#' && g_regex_match_simple("^#(N/A|NV|[A-Z/0]+[!?])$", text, 0, 0);
}
