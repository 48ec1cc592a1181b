#include "cli/range_table.h"

#include "cli/paragraph.h"

#include <stdio.h>

static Text time_text(const Range *range, double cycles) {
    return text_seconds(text_to_digits(cycles / machine_hertz(range->report->run->machine), 3));
}

static void print_certainty(const Range *range) {
    const Figures *figures = &range->report->figures;
    const Deadline *deadline = &figures->deadline;
    if (deadline->is_set && range->deadline_is_certain)
        printf("Verdict     certain: the deadline is %s over the whole range\n",
               deadline->is_met ? "met" : "missed");
    else if (deadline->is_set && range->lacks_an_end)
        puts("Verdict     NOT CERTAIN: an end of a range could not be run");
    else if (deadline->is_set)
        printf("Verdict     NOT CERTAIN: a frame takes %s to %s, and the deadline is %s\n",
               time_text(range, range->latency.low_cycles).chars,
               time_text(range, range->latency.high_cycles).chars,
               text_seconds(deadline->seconds).chars);
    if (figures->frames.release.period_seconds > 0 && range->period_is_certain)
        printf("Pace        certain: it %s over the whole range\n",
               figures_fall_behind(figures) ? "falls behind" : "keeps up");
    else if (figures->frames.release.period_seconds > 0)
        puts("Pace        NOT CERTAIN: it may keep up over only a part of the range");
}

void range_print_verdict(const Range *range) {
    guint count = range->keys->len + range->others->len;
    if (!count) {
        puts("Range       not known: no number that the run uses has an assumed range");
        return;
    }
    printf("Range       %s to %s, over the ranges of %u assumed or fitted number%s\n",
           time_text(range, range->span.low_cycles).chars,
           time_text(range, range->span.high_cycles).chars, count, count > 1 ? "s" : "");
    print_certainty(range);
    for (guint i = 0; i < range->notes->len; i++)
        paragraph_print("            ", "%s", (char *)range->notes->pdata[i]);
}

static void print_span(const Range *range, const char *name, const char *values, Span span) {
    double cycles = (double)range->report->figures.cycles;
    printf("  %-32s %-26s %+6.1f%% to %+6.1f%%\n", name, values,
           100 * (span.low_cycles / cycles - 1), 100 * (span.high_cycles / cycles - 1));
}

static void print_keys(const Range *range) {
    if (!range->keys->len)
        return;
    printf("\nWhat the time rests on, from %d runs with this mapping\n", range->runs);
    for (guint i = 0; i < range->keys->len; i++) {
        const KeySpan *key = &g_array_index(range->keys, KeySpan, i);
        const Text *ends = key->assumption->texts;
        print_span(range, key->assumption->setting->parameter.name,
                   text_of("%s to %s%s", ends[END_LOW].chars, ends[END_HIGH].chars,
                           key->lacks_an_end ? " (an end not run)" : "")
                       .chars,
                   key->span);
    }
    if (range->others->len)
        print_span(range, text_of("%u others, together", range->others->len).chars, "",
                   range->span_of_others);
    if (range->keys->len > 1)
        print_span(range, "All together", "", range->span);
}

static void print_part(const DominantPart *part) {
    const Validation *row = part->validation;
    Text lead = text_of("  %-22s %3.0f%%  ", row->part, 100 * part->share);
    if (row->reference)
        paragraph_print(lead.chars, "%.1f%% on average and %.1f%% at worst (%s); %s",
                        100 * row->mean_error, 100 * row->worst_error, row->reference, row->caveat);
    else
        paragraph_print(lead.chars, "never checked: %s", row->caveat);
}

void range_print_tables(const Range *range) {
    print_keys(range);
    putchar('\n');
    paragraph_print("",
                    "This is a range over stated assumptions, and not a confidence interval. It "
                    "leaves out the model's own error. For the parts with the largest shares of "
                    "this run, validation found:");
    for (guint i = 0; i < range->parts->len; i++)
        print_part(&g_array_index(range->parts, DominantPart, i));
}
