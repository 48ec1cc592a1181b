#include "study/explain/wording/headline.h"

#include "study/explain/wording/run.h"

static Text timing_text(const Figures *figures) {
    Text deadline = text_seconds(figures->deadline.seconds);
    Text period = text_seconds(figures->frames.release.period_seconds);
    if (deadline_is_missed(&figures->deadline))
        return text_of("misses its deadline of %s", deadline.chars);
    if (figures_fall_behind(figures))
        return text_of("falls behind its period of %s", period.chars);
    if (figures->deadline.is_set)
        return text_of("meets its deadline of %s", deadline.chars);
    if (figures->frames.release.period_seconds > 0)
        return text_of("keeps up with its period of %s", period.chars);
    return text_of("takes %s", text_seconds(figures->seconds).chars);
}

// Whether the verdict that timing_text gives could be another.
static bool is_uncertain(const Figures *figures, const Range *range) {
    if (!range || !range_key_count(range))
        return wording_is_too_close_to_call(figures) && !figures_fall_behind(figures);
    if (deadline_is_missed(&figures->deadline))
        return !range->deadline_is_certain;
    if (figures_fall_behind(figures))
        return !range->period_is_certain;
    return (figures->deadline.is_set && !range->deadline_is_certain) ||
           (figures->frames.release.period_seconds > 0 && !range->period_is_certain);
}

// NULL if every stage was checked.
static const char *lack_of_check(const Report *report) {
    g_autoptr(GPtrArray) unchecked = report_unchecked_stages(report);
    if (!unchecked->len)
        return NULL;
    return unchecked->len < (guint)report->stage_count ? " Not every stage was checked."
                                                       : " Its result was not checked.";
}

Headline wording_of_headline(const Report *report, const Range *range) {
    const Figures *figures = &report->figures;
    if (check_has_failed(&figures->check))
        return (Headline){text_of("The result is wrong, so its time proves nothing."), TONE_BAD};
    bool is_doubtful = is_uncertain(figures, range);
    const char *unchecked = lack_of_check(report);
    Text text = text_of("It %s%s.%s", timing_text(figures).chars,
                        is_doubtful ? ", but that is not certain" : "", unchecked ? unchecked : "");
    if (figures_are_late(figures))
        return (Headline){text, TONE_BAD};
    return (Headline){text, is_doubtful || unchecked ? TONE_DOUBTFUL : TONE_GOOD};
}
