#include "sim/data/formats/text_lookalikes.h"

#include "sim/data/table.h"

// Each shows what it is near its start.
enum { START_BYTES = 64 << 10 };

#define SAVE_AS_MAT "save the array with `save -v7`"

static const struct {
    const char *pattern, *cause, *mend;
} lookalikes[] = {
    {"^ +\\d\\S* +\\*\\s*$", "this factor scales the numbers below, as MATLAB displays them",
     SAVE_AS_MAT},
    {"^ +Columns? \\d+( through \\d+| and \\d+)?:?\\s*$",
     "the rows are cut into pieces, as MATLAB displays long ones", SAVE_AS_MAT},
    {"^\\w*\\(:,:,1[,1]*\\) =", "this is one page of several, as MATLAB displays them",
     SAVE_AS_MAT},
    // Octave's own text is a plain table only for one real, full matrix.
    {"^# name: .*\\R\\K# type: (?!(float )?(matrix\\R# rows|scalar\\R))",
     "Octave writes this type in a form that is no table", SAVE_AS_MAT},
    {"^# name: .*\\R# type: (?s:.*?)^\\K# name: ", "Octave has written a second variable here",
     "save them with `save -v7`, and choose with `name`"},
    {"^ *\\[+ *-?\\d.* \\.\\.\\.,? |^ +\\.\\.\\.,?$", "NumPy has left values out, at the dots",
     "save the array with numpy.save"},
    {"\\A%%MatrixMarket", "Matrix Market files are not read",
     "save the full matrix as .npy or .mat"},
};

bool text_expect_no_lookalike(const char *text, size_t size, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(lookalikes[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0;
        if (g_regex_match_full(regex, text, (gssize)MIN(size, START_BYTES), 0, 0, &match, NULL) &&
            g_match_info_fetch_pos(match, 0, &start, NULL))
            return error_set(error, STATUS_BAD_INPUT, "%d:1: %s (%s)",
                             table_line_at(text, (size_t)start), lookalikes[i].cause,
                             lookalikes[i].mend);
    }
    return true;
}
