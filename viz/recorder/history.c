#include "viz/recorder/history.h"

#include <math.h>

static size_t record_bytes(const History *history) {
    return sizeof(Record) + (size_t)history_tiles(history) * sizeof(TileTotals) +
           (size_t)history->clusters * sizeof(int64_t) + history->parts->len * sizeof(PartTotals);
}

Record *history_new_record(const History *history) {
    Record *record = g_malloc0(record_bytes(history));
    record->tiles = (TileTotals *)(record + 1);
    record->scratchpad_bytes = (int64_t *)(record->tiles + history_tiles(history));
    record->parts = (PartTotals *)(record->scratchpad_bytes + history->clusters);
    record->part_count = history->parts->len;
    return record;
}

// Records lie about in proportion to this. It is 0 for one that must stay.
static Cycle spacing_at(const History *history, Cycle cycle) {
    CycleSpan focus = history->focus;
    if (cycle == focus.from || cycle == focus.to)
        return 0;
    Cycle end = history_end(history);
    Cycle from_an_end = MIN(cycle, end - cycle);
    Cycle length = span_holds(focus, cycle) ? MIN(focus.to, end) - focus.from : end;
    return 1 + MIN(from_an_end, length / 8);
}

static guint least_missed(const History *history) {
    guint best = 1;
    double least = INFINITY;
    for (guint i = 1; i + 1 < history->records->len; i++) {
        Cycle spacing = spacing_at(history, history_record(history, i)->cycle);
        Cycle gap = history_record(history, i + 1)->cycle - history_record(history, i - 1)->cycle;
        double loss = spacing ? (double)gap / (double)spacing : INFINITY;
        if (loss < least) {
            least = loss;
            best = i;
        }
    }
    return best;
}

guint history_room(const History *history) {
    enum { LEAST_RECORDS = 16 };
    size_t room = HISTORY_MOST_BYTES / record_bytes(history);
    return (guint)CLAMP(room, LEAST_RECORDS, HISTORY_MOST_RECORDS);
}

void history_add(History *history, Record *record) {
    g_ptr_array_add(history->records, record);
    while (history->records->len > history_room(history))
        g_ptr_array_remove_index(history->records, least_missed(history));
}

guint history_find(const History *history, Cycle cycle) {
    guint low = 0, high = history->records->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        if (history_record(history, middle)->cycle <= cycle)
            low = middle;
        else
            high = middle;
    }
    return low;
}

Sums history_sums_at(const History *history, double cycle) {
    guint index = history_find(history, (Cycle)cycle);
    const Record *before = history_record(history, index);
    Sums sums = before->sums;
    if (index + 1 == history->records->len)
        return sums;
    const Record *after = history_record(history, index + 1);
    double share = (cycle - (double)before->cycle) / (double)(after->cycle - before->cycle);
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        sums.spent[cause] += share * (after->sums.spent[cause] - sums.spent[cause]);
    sums.operations += share * (after->sums.operations - sums.operations);
    sums.ddr_busy_cycles += share * (after->sums.ddr_busy_cycles - sums.ddr_busy_cycles);
    sums.link_busy_cycles += share * (after->sums.link_busy_cycles - sums.link_busy_cycles);
    return sums;
}

void history_clear(History *history) {
    g_ptr_array_unref(history->records);
    g_array_unref(history->parts);
    g_array_unref(history->stages);
    g_array_unref(history->frames);
    g_array_unref(history->waiters);
    g_free(history->is_used);
    g_free(history->fault);
    g_free(history->spots);
}
