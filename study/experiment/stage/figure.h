// Figures as a report holds them. One that is not known is null.
#pragma once

#include "study/experiment/stage/tally.h"

#include <math.h>

static inline json_t *figure_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static inline json_t *figure_count(int64_t count) {
    return count >= 0 ? json_integer(count) : json_null();
}

static inline json_t *figure_verified(const Tally *tally) {
    return tally->compared ? json_boolean(!tally->wrong) : json_null();
}

// To two digits.
static inline json_t *figure_max_error(const Tally *tally) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.1e", tally->max_error);
    return figure_real(tally->compared ? g_ascii_strtod(text, NULL) : NAN);
}

// An object with a counter for each cause but `idle`.
static inline json_t *figure_causes(const Cycle cycles[CAUSE_COUNT]) {
    json_t *causes = json_object();
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        json_object_set_new(causes, cause_name(cause), json_integer(cycles[cause]));
    return causes;
}
