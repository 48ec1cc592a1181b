#include "viz/view/module/moment.h"

enum { STRETCHES_IN_SIGHT = 32 };

static Moment moment_since(const History *history, Cycle cycle, Cycle start) {
    guint last = history->records->len - 1;
    guint after = MIN(history_find(history, cycle) + 1, last), before = after ? after - 1 : 0;
    guint since = MIN(history_find(history, start), before);
    return (Moment){history, history_record(history, since), history_record(history, before),
                    history_record(history, after)};
}

Moment moment_at(const History *history, Cycle cycle, CycleSpan visible) {
    Cycle stretch = MIN(cycle, visible.to - visible.from) / STRETCHES_IN_SIGHT;
    return moment_since(history, cycle, cycle - stretch);
}

Moment moment_over(const History *history, CycleSpan span) {
    return moment_since(history, span.to - 1, span.from);
}

void moment_spent(const Record *from, const Record *to, int tile, Cycle spent[CAUSE_COUNT]) {
    Cycle left = to->cycle - from->cycle;
    // A fault stops the tasks wherever they are, so its record may not add up.
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++) {
        spent[cause] =
            CLAMP(to->tiles[tile].spent[cause] - from->tiles[tile].spent[cause], 0, left);
        left -= spent[cause];
    }
    spent[CAUSE_IDLE] = left;
}

Cause moment_cause(const Moment *moment, int tile) {
    Cycle spent[CAUSE_COUNT];
    moment_spent(moment->before, moment->after, tile, spent);
    Cause most = CAUSE_IDLE;
    for (Cause cause = CAUSE_IDLE; cause-- > 0;)
        most = spent[cause] > 0 && spent[cause] >= spent[most] ? cause : most;
    return most;
}

static PartTotals totals_at(const Record *record, guint part) {
    return part < record->part_count ? record->parts[part] : (PartTotals){0};
}

PartTotals moment_totals(const Moment *moment, guint part) {
    PartTotals first = totals_at(moment->since, part), last = totals_at(moment->after, part);
    return (PartTotals){last.busy_cycles - first.busy_cycles, last.bytes - first.bytes};
}

double moment_load(const Moment *moment, guint part) {
    return moment_totals(moment, part).busy_cycles / moment_length(moment);
}

double moment_bytes_per_cycle(const Moment *moment, guint part) {
    return moment_totals(moment, part).bytes / moment_length(moment);
}

double moment_efficiency(const History *history, double operations, double cycle) {
    double possible = cycle * history->used_tiles * history->peak_operations;
    return possible > 0 ? operations / possible : 0;
}
