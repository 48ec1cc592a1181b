#include "sim/data/formats/headings.h"

#include <string.h>

typedef enum { PART_NONE, PART_REAL, PART_IMAGINARY } Part;

// Longer words first, since they are also tried as the start of a word.
static const char *const part_words[][10] = {
    [PART_REAL] = {"inphase", "reelle", "reel", "real", "re", "i"},
    [PART_IMAGINARY] = {"quadrature", "imaginaire", "imaginary", "imaginar", "quad", "imag", "img",
                        "im", "q"},
};
static const char *const filler_words[] = {"part", "partie", "teil", "component", "phase", NULL};

// "rxI (in-phase)" is rx, i and inphase.
static GStrv words_of(const char *heading) {
    g_autofree char *ascii = g_str_to_ascii(heading, "C");
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = ascii; *at; at++) {
        char before = (char)(at > ascii ? at[-1] : ' ');
        if (g_ascii_isdigit(before) != g_ascii_isdigit(*at) ||
            (g_ascii_islower(before) && g_ascii_isupper(*at)))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, (char)(g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : ' '));
    }
    g_string_replace(spaced, "in phase", "inphase", 0);
    return g_strsplit(g_strstrip(spaced->str), " ", 0);
}

static Part part_named(const char *word) {
    for (Part part = PART_REAL; part <= PART_IMAGINARY; part++)
        if (g_strv_contains(part_words[part], word))
            return part;
    return PART_NONE;
}

typedef struct {
    Part part;
    char *subject;   // the rest of the heading: what it is a part of, and its unit
    bool is_a_guess; // the part's name was only the start or the end of a word
} Meaning;

static void meaning_clear(void *meaning) {
    g_free(((Meaning *)meaning)->subject);
}

// As in "idata" or "xre". Most words pass, so a guess counts only if it has a partner.
static Meaning guess(const char *squashed, bool from_end) {
    for (Part part = PART_IMAGINARY; part >= PART_REAL; part--) {
        for (const char *const *word = part_words[part]; *word; word++) {
            if (!(from_end ? g_str_has_suffix(squashed, *word) : g_str_has_prefix(squashed, *word)))
                continue;
            size_t rest = strlen(squashed) - strlen(*word);
            return (Meaning){part, g_strndup(from_end ? squashed : squashed + strlen(*word), rest),
                             true};
        }
    }
    return (Meaning){PART_NONE, .is_a_guess = true};
}

static Meaning meaning_of(const char *heading, bool guesses_from_end) {
    g_auto(GStrv) words = words_of(heading);
    g_autoptr(GString) subject = g_string_new(NULL);
    Part part = PART_NONE;
    for (char **word = words; *word; word++) {
        Part named = part_named(*word);
        if (named != PART_NONE && (part == PART_NONE || part == named))
            part = named;
        else if (!g_strv_contains(filler_words, *word))
            g_string_append(subject, *word);
    }
    if (part == PART_NONE)
        return guess(subject->str, guesses_from_end);
    return (Meaning){part, g_strdup(subject->str), false};
}

static GArray *meanings_of(const GPtrArray *headings, bool guesses_from_end) {
    GArray *meanings = g_array_new(false, false, sizeof(Meaning));
    g_array_set_clear_func(meanings, meaning_clear);
    for (guint i = 0; i < headings->len; i++) {
        Meaning meaning = meaning_of(headings->pdata[i], guesses_from_end);
        g_array_append_val(meanings, meaning);
    }
    return meanings;
}

// The nth real part of a subject goes with its nth imaginary part.
static GArray *pair(const GArray *meanings) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < meanings->len; i++) {
        const Meaning *meaning = &g_array_index(meanings, Meaning, i);
        if (meaning->part != PART_IMAGINARY)
            continue;
        if (!g_hash_table_contains(waiting, meaning->subject))
            g_hash_table_insert(waiting, meaning->subject, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, meaning->subject), GUINT_TO_POINTER(i));
    }
    GArray *parts = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < meanings->len; i++) {
        const Meaning *meaning = &g_array_index(meanings, Meaning, i);
        GQueue *partners =
            meaning->part == PART_REAL ? g_hash_table_lookup(waiting, meaning->subject) : NULL;
        if (partners && partners->length)
            g_array_append_vals(parts, ((guint[]){i, GPOINTER_TO_UINT(g_queue_pop_head(partners))}),
                                2);
    }
    return parts;
}

GArray *headings_find_parts(const GPtrArray *headings) {
    g_autoptr(GArray) by_start = meanings_of(headings, false), by_end = meanings_of(headings, true);
    g_autoptr(GArray) first = pair(by_start), second = pair(by_end);
    return g_array_ref(second->len > first->len ? second : first);
}

bool headings_name_both_parts(const GPtrArray *headings) {
    g_autoptr(GArray) meanings = meanings_of(headings, false);
    bool is_named[PART_IMAGINARY + 1] = {0};
    for (guint i = 0; i < meanings->len; i++) {
        const Meaning *meaning = &g_array_index(meanings, Meaning, i);
        is_named[meaning->part] |= !meaning->is_a_guess;
    }
    return is_named[PART_REAL] && is_named[PART_IMAGINARY];
}

static bool matches(const char *pattern, const char *heading) {
    return g_regex_match_simple(pattern, heading, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool heading_is_placeholder(const char *heading) {
    return !*heading || matches("^(unnamed[:_. ]*\\d[\\d.]*|\\.\\.\\.1|row[._ ]?names?)$", heading);
}

bool heading_numbers_rows(const char *heading) {
    return matches("^(index|idx|row|level_0|#|no\\.?|nr\\.?)$", heading);
}

bool heading_places_samples(const char *heading) {
    return heading_numbers_rows(heading) || matches("^(t|n|k|f|id|time(stamp)?|date(time)?|sec(ond)"
                                                    "?s?|samples?|bin|freq(uency)?)([^a-z0-9].*)?$",
                                                    heading);
}
