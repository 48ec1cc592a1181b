#include "viz/view/module/moment.h"

enum { STRETCHES_SO_FAR = 32 };

Moment moment_at(const History *history, Cycle cycle) {
    guint last = history->records->len - 1;
    guint after = MIN(history_find(history, cycle) + 1, last), before = after ? after - 1 : 0;
    guint since = MIN(history_find(history, cycle - cycle / STRETCHES_SO_FAR), before);
    return (Moment){history, history_record(history, since), history_record(history, before),
                    history_record(history, after)};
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

PartTotals moment_totals(const Record *record, guint part) {
    return part < record->part_count ? record->parts[part] : (PartTotals){0};
}

double moment_load(const Moment *moment, guint part) {
    return (moment_totals(moment->after, part).busy_cycles -
            moment_totals(moment->since, part).busy_cycles) /
           moment_length(moment);
}

double moment_bytes_per_cycle(const Moment *moment, guint part) {
    return (moment_totals(moment->after, part).bytes - moment_totals(moment->since, part).bytes) /
           moment_length(moment);
}

double moment_efficiency(const History *history, double operations, double cycle) {
    double possible = cycle * history->used_tiles * history->peak_operations;
    return possible > 0 ? operations / possible : 0;
}
