#include "study/range/range.h"

#include "models/machine/read.h"
#include "sim/config/yaml.h"
#include "study/experiment/file.h"
#include "study/experiment/report_json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LEAST_ALONE = 2, USUAL_MOST_ALONE = 4, MORE_ALONE = 2 };
typedef enum { FAST, SLOW, SIDES } Side;

// Of the run: keys that together move it by less are not told apart.
static const double least_share = 0.01;

typedef struct {
    const Assumption *assumption;
    double estimated_cycles;   // infinite if it is to be tried alone in any case
    const char *values[SIDES]; // NULL where the key stays as it is
    Span span;
} Key;

// The keys before `alone` have been tried one at a time.
typedef struct {
    Range *range;
    TuneOptions options;
    Node *experiment; // with every choice of the run filled in
    Key *keys;
    int count, alone;
} Search;

// The machine stays as it was written, since its times and rates must hold at any clock.
static Node *with_choices_fixed(const Run *run, GError **error) {
    g_autoptr(json_t) resolved = experiment_to_json(run);
    // The run has ended, so its variants will too, however much slower.
    json_object_set_new(resolved, "max_cycles", json_integer(CYCLE_LIMIT));
    g_autofree char *text = json_dumps(resolved, REPORT_JSON_FLAGS);
    Mark origin = {"--range", .directory = run->experiment->mark.directory};
    Node *experiment = yaml_read_text(text, strlen(text), origin, error);
    if (experiment)
        node_put(experiment, "machine", machine_on_base(node_get(run->experiment, "machine")));
    return experiment;
}

// A preset's range may not suit the user's other keys.
static const char *usable_end(const Search *search, const Assumption *assumption, End end) {
    const Setting *setting = assumption->setting;
    if (setting->value.known && assumption->ends[end] == setting_number(setting))
        return NULL;
    const char *value = assumption->texts[end].chars;
    g_autoptr(Node) file = node_copy(node_get(search->experiment, "machine"));
    node_put(file, setting->parameter.name, node_new_scalar(value, search->experiment->mark));
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Machine) machine = machine_read(file, &refusal);
    if (!machine)
        g_ptr_array_add(search->range->notes,
                        g_strdup_printf("%s=%s was left out: %s", setting->parameter.name, value,
                                        refusal->message));
    return machine ? value : NULL;
}

static int compare_estimates(const void *a, const void *b) {
    const Key *left = a, *right = b;
    if (left->estimated_cycles != right->estimated_cycles)
        return left->estimated_cycles < right->estimated_cycles ? 1 : -1;
    return left->assumption < right->assumption ? -1 : 1;
}

// Whoever has stated a few ranges wants to see each of them.
static bool has_few_of_the_users(const GPtrArray *assumptions) {
    int count = 0;
    for (guint i = 0; i < assumptions->len; i++)
        count += ((const Assumption *)assumptions->pdata[i])->is_users;
    return count <= USUAL_MOST_ALONE;
}

static void list_keys(Search *search) {
    const Report *report = search->range->report;
    const GPtrArray *used = report->assumed;
    search->count = (int)used->len;
    search->keys = g_new(Key, used->len + 1);
    for (guint i = 0; i < used->len; i++) {
        const Assumption *assumption = used->pdata[i];
        End slow = key_is_delay(assumption->setting) ? END_HIGH : END_LOW;
        search->keys[i] = (Key){
            assumption,
            assumption->is_users && has_few_of_the_users(used)
                ? INFINITY
                : key_estimated_cycles(&report->usage, assumption),
            .values[FAST] = usable_end(search, assumption, slow == END_LOW ? END_HIGH : END_LOW),
            .values[SLOW] = usable_end(search, assumption, slow),
        };
    }
    qsort(search->keys, used->len, sizeof(Key), compare_estimates);
}

// ---- Simulating ----

// Adds a trial for each side, with the keys from `first` up to `end` on it.
static void add_trials(const Search *search, GPtrArray *trials, int first, int end) {
    const Report *report = search->range->report;
    for (Side side = 0; side < SIDES; side++) {
        Trial *trial = trial_new(search->experiment);
        trial->checks = CHECK_NEVER;
        trial->planned_as = report->run->machine;
        for (const Key *key = search->keys + first; key < search->keys + end; key++)
            if (key->values[side])
                trial_set(trial, "machine.%s=%s", key->assumption->setting->parameter.name,
                          key->values[side]);
        if (!trial->sets->len)
            trial->results = trial_results_new(report);
        g_ptr_array_add(trials, trial);
    }
}

static bool run_trials(Search *search, GPtrArray *trials, GError **error) {
    int runs = 0;
    for (guint i = 0; i < trials->len; i++)
        runs += !((Trial *)trials->pdata[i])->results;
    progress_advance(search->options.progress, 0, runs);
    if (!trials_run(trials, search->options.workers, error))
        return false;
    progress_advance(search->options.progress, runs, 0);
    search->range->runs += runs;
    return true;
}

// The clock itself may be one of the keys.
static double cycles_in(const Range *range, double seconds) {
    return round(seconds * machine_hertz(range->report->run->machine));
}

static void widen(Span *span, double cycles) {
    span->low_cycles = fmin(span->low_cycles, cycles);
    span->high_cycles = fmax(span->high_cycles, cycles);
}

static void note_failure(Range *range, const Trial *trial) {
    const char *what = trial->sets->len == 1 ? trial->sets->pdata[0] : "a set of ends";
    g_ptr_array_add(range->notes,
                    g_strdup_printf("%s does not run with this mapping: %s", what, trial->failure));
    range->deadline_is_certain = range->period_is_certain = false;
}

// Every run counts towards the whole range, since a better part can make a slower run.
static double take_cycles(Range *range, const Trial *trial) {
    const Figures *own = &range->report->figures;
    if (!trial->results) {
        note_failure(range, trial);
        return (double)own->cycles;
    }
    const Figures *figures = &trial->results->figures;
    range->deadline_is_certain &= figures->deadline.is_met == own->deadline.is_met;
    range->period_is_certain &= figures_fall_behind(figures) == figures_fall_behind(own);
    widen(&range->latency, cycles_in(range, figures->frames.latency_seconds));
    widen(&range->span, cycles_in(range, figures->seconds));
    return cycles_in(range, figures->seconds);
}

static Span span_of_run(const Report *report) {
    return (Span){(double)report->figures.cycles, (double)report->figures.cycles};
}

// `sides` are the two trials of those keys. If the slow one was the faster, the keys learn that.
static Span take_sides(Search *search, Trial *const *sides, int first, int end) {
    double fast = take_cycles(search->range, sides[FAST]);
    double slow = take_cycles(search->range, sides[SLOW]);
    for (Key *key = search->keys + first; slow < fast && key < search->keys + end; key++) {
        const char *was_fast = key->values[FAST];
        key->values[FAST] = key->values[SLOW];
        key->values[SLOW] = was_fast;
    }
    Span span = span_of_run(search->range->report);
    widen(&span, fast);
    widen(&span, slow);
    return span;
}

// Tries each key up to `end` alone, and those after it together.
static bool try_alone(Search *search, int end, GError **error) {
    // One that is left over is alone too.
    end = end + 1 >= search->count ? search->count : end;
    g_autoptr(GPtrArray) trials = trials_new();
    for (int i = search->alone; i < end; i++)
        add_trials(search, trials, i, i + 1);
    add_trials(search, trials, end, search->count);
    if (!run_trials(search, trials, error))
        return false;
    Trial *const *sides = (Trial **)trials->pdata;
    for (; search->alone < end; search->alone++, sides += SIDES)
        search->keys[search->alone].span =
            take_sides(search, sides, search->alone, search->alone + 1);
    search->range->span_of_others = take_sides(search, sides, end, search->count);
    return true;
}

static bool try_all_together(Search *search, GError **error) {
    g_autoptr(GPtrArray) trials = trials_new();
    add_trials(search, trials, 0, search->count);
    if (!run_trials(search, trials, error))
        return false;
    take_sides(search, (Trial **)trials->pdata, 0, search->count);
    return true;
}

// ---- The search ----

static bool others_could_be_widest(const Search *search) {
    const Range *range = search->range;
    double widest = least_share * (double)range->report->figures.cycles;
    for (int i = 0; i < search->alone; i++)
        widest = fmax(widest, span_width(search->keys[i].span));
    return span_width(range->span_of_others) > widest;
}

// All that must be, and those whose estimates come near the largest.
static int first_alone(const Search *search) {
    static const double near_share = 0.15;
    const Key *keys = search->keys;
    int unknown = 0;
    while (unknown < search->count && isinf(keys[unknown].estimated_cycles))
        unknown++;
    int end = MAX(unknown + 1, LEAST_ALONE);
    while (end < MIN(search->count, unknown + USUAL_MOST_ALONE) &&
           keys[end].estimated_cycles >= near_share * keys[unknown].estimated_cycles)
        end++;
    return end;
}

static bool search_keys(Search *search, GError **error) {
    if (!try_alone(search, first_alone(search), error))
        return false;
    while (others_could_be_widest(search))
        if (!try_alone(search, search->alone + MORE_ALONE, error))
            return false;
    return search->count < 2 || try_all_together(search, error);
}

static int compare_widths(const void *a, const void *b) {
    double left = span_width(((const KeySpan *)a)->span);
    double right = span_width(((const KeySpan *)b)->span);
    return (left < right) - (left > right);
}

static void keep_keys(const Search *search) {
    Range *range = search->range;
    for (int i = 0; i < search->count; i++) {
        KeySpan key = {search->keys[i].assumption, search->keys[i].span};
        if (i < search->alone)
            g_array_append_val(range->keys, key);
        else
            g_ptr_array_add(range->others, (Assumption *)key.assumption);
    }
    g_array_sort(range->keys, compare_widths);
}

Range *range_of(const Report *report, TuneOptions options, GError **error) {
    double latency = (double)report->figures.frames.latency_cycles;
    g_autoptr(Range) range = g_new(Range, 1);
    *range = (Range){
        .report = report,
        .span = span_of_run(report),
        .latency = {latency, latency},
        .keys = g_array_new(false, false, sizeof(KeySpan)),
        .others = g_ptr_array_new(),
        .deadline_is_certain = true,
        .period_is_certain = true,
        .parts = validated_dominant_parts(report),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    g_autoptr(Node) experiment = with_choices_fixed(report->run, error);
    if (!experiment)
        return NULL;
    Search search = {range, options, .experiment = experiment};
    list_keys(&search);
    g_autofree Key *keys = search.keys;
    if (!search_keys(&search, error))
        return NULL;
    keep_keys(&search);
    return g_steal_pointer(&range);
}

void range_free(Range *range) {
    g_array_unref(range->keys);
    g_ptr_array_unref(range->others);
    g_array_unref(range->parts);
    g_ptr_array_unref(range->notes);
    g_free(range);
}
