#include "study/explain/explain.h"

#include "study/experiment/report.h"
#include "study/experiment/stage/figure.h"
#include "study/explain/chain.h"
#include "study/explain/findings.h"
#include "study/explain/levers.h"
#include "study/tune/fingerprint.h"

#include <string.h>

enum { STAGES_SHOWN = 3, MAPPINGS_SHOWN = 6 };

// A smaller gain is no remedy, unless it meets the deadline.
static const double least_gain = 0.005;

typedef struct {
    const Trial *trial;
    const char *group, *text, *limit;
} Remedy;

typedef struct {
    Trial *base;
    int workers;
    GArray *remedies;
    GPtrArray *extras; // trials of its own
} Explainer;

static bool turns_verdict(const Trial *base, const Trial *trial) {
    return json_is_false(report_get(base->report, "deadline.met")) &&
           json_is_true(report_get(trial->report, "deadline.met"));
}

static bool add_remedy(Explainer *explainer, Remedy remedy) {
    double cycles = trial_cycles(remedy.trial);
    bool helps = cycles <= (1 - least_gain) * trial_cycles(explainer->base) ||
                 (isfinite(cycles) && turns_verdict(explainer->base, remedy.trial));
    if (helps)
        g_array_append_val(explainer->remedies, remedy);
    return helps;
}

static int compare_trials(const void *a, const void *b) {
    const Trial *left = *(Trial *const *)a, *right = *(Trial *const *)b;
    double x = trial_cycles(left), y = trial_cycles(right);
    return x != y ? (x > y) - (x < y) : (int)left->sets->len - (int)right->sets->len;
}

static int compare_remedies(const void *a, const void *b) {
    return compare_trials(&((const Remedy *)a)->trial, &((const Remedy *)b)->trial);
}

// The fastest, and then each that is the fastest with fewer changes, or the first to be in time.
static void add_mappings(Explainer *explainer, const Tuning *tuning) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, tuning->trials, NULL, NULL);
    g_ptr_array_extend(sorted, tuning->stage_bests, NULL, NULL);
    g_ptr_array_sort(sorted, compare_trials);
    guint fewest = G_MAXUINT, shown = 0;
    bool has_turned = false;
    for (guint i = 0; i < sorted->len && shown < MAPPINGS_SHOWN; i++) {
        const Trial *trial = sorted->pdata[i];
        // If only one stage gains, its best is also that of them all together.
        if (shown && trial_cycles(trial) == trial_cycles(sorted->pdata[i - 1]))
            continue;
        bool is_of_one_stage = g_ptr_array_find(tuning->stage_bests, trial, NULL);
        bool is_blend = tuning->stage_bests->len && !is_of_one_stage && i > 0 &&
                        trial->sets->len > tuning->seed->sets->len;
        bool is_first_in_time = !has_turned && turns_verdict(explainer->base, trial);
        if (!is_first_in_time && (is_blend || (trial->sets->len >= fewest && !is_of_one_stage)))
            continue;
        has_turned |= is_first_in_time;
        fewest = MIN(fewest, trial->sets->len);
        shown += add_remedy(explainer, (Remedy){trial, .group = "mapping"});
    }
}

// If nothing alone meets the deadline, the best of each limit are added to the best mapping.
static bool add_combination(Explainer *explainer, const Trial *mapping, GError **error) {
    enum { MOST_LEVERS = 3 };
    GArray *remedies = explainer->remedies;
    bool is_missed = json_is_false(report_get(explainer->base->report, "deadline.met"));
    for (guint i = 0; i < remedies->len; i++)
        is_missed &= !turns_verdict(explainer->base, g_array_index(remedies, Remedy, i).trial);
    g_autoptr(GPtrArray) limits = g_ptr_array_new();
    const Trial *last = mapping;
    for (guint i = 0; is_missed && i < remedies->len && limits->len < MOST_LEVERS; i++) {
        const Remedy *remedy = &g_array_index(remedies, Remedy, i);
        if (!remedy->limit ||
            g_ptr_array_find_with_equal_func(limits, remedy->limit, g_str_equal, NULL))
            continue;
        g_ptr_array_add(limits, (char *)remedy->limit);
        Trial *trial = trial_copy(last);
        trial_set(trial, "%s", (char *)remedy->trial->sets->pdata[0]);
        g_ptr_array_add(explainer->extras, trial);
        last = trial;
    }
    if (!trials_run(explainer->extras, explainer->workers, error))
        return false;
    const Trial *best = NULL;
    for (guint i = 0; i < explainer->extras->len && !(best && turns_verdict(explainer->base, best));
         i++)
        if (trial_cycles(explainer->extras->pdata[i]) < trial_cycles(best))
            best = explainer->extras->pdata[i];
    if (best && best->sets->len > 1)
        add_remedy(explainer,
                   (Remedy){best, .group = "machine", .text = "Several changes together"});
    return true;
}

// The limit whose relief gains most. If none gains much, the chain's main cause tells it.
static const char *bottleneck_of(const Trial *base, const GArray *pulls, const char **key) {
    static const char *const limits[CAUSE_IDLE] = {
        [CAUSE_COMPUTE] = "compute",   [CAUSE_OVERHEAD] = "compute",
        [CAUSE_MEMORY] = "scratchpad", [CAUSE_BANK_CONFLICT] = "scratchpad",
        [CAUSE_DDR] = "ddr",           [CAUSE_DMA] = "dma",
        [CAUSE_RECEIVE] = "sync",      [CAUSE_SEND] = "sync",
        [CAUSE_BARRIER] = "sync",
    };
    const Pull *best = NULL;
    for (guint i = 0; i < pulls->len; i++) {
        const Pull *pull = &g_array_index(pulls, Pull, i);
        if (pull->is_pure && (!best || trial_cycles(pull->trial) < trial_cycles(best->trial)))
            best = pull;
    }
    Cause main = 0;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if (chain_cycles(base->report, cause) > chain_cycles(base->report, main))
            main = cause;
    // A wait for DMA does not say what held the copy up.
    bool is_clear =
        best && (main == CAUSE_DMA || trial_cycles(best->trial) < 0.9 * trial_cycles(base));
    *key = is_clear ? best->key : NULL;
    return is_clear ? best->limit : limits[main];
}

static json_t *roofline_of(const Run *run, const json_t *report) {
    const DdrSpec *ddr = &run->machine->ddr;
    double operations = report_number(report, "ops.useful");
    if (isnan(operations))
        operations = report_number(report, "ops.executed");
    double bytes =
        report_number(report, "bytes.ddr_read") + report_number(report, "bytes.ddr_written");
    double peak =
        report_number(report, "tiles.machine") * report_number(report, "peak_ops_per_tile_cycle");
    double bandwidth = (double)ddr->channels * ddr->bytes_per_cycle;
    double ddr_roof = bytes > 0 ? operations / bytes * bandwidth : INFINITY;
    double cycles = report_number(report, "cycles");
    return json_pack(
        "{so so so sf sf sf ss so}", "ops_per_ddr_byte", figure_real(operations / bytes),
        "ridge_ops_per_byte", figure_real(peak / bandwidth), "ops_per_cycle",
        figure_real(operations / cycles), "peak_ops_per_cycle", peak, "ddr_bytes_per_cycle",
        bandwidth, "roof_ops_per_cycle", fmin(peak, ddr_roof), "roof",
        ddr_roof < peak ? "ddr" : "compute", "share_of_roof",
        figure_real(fmax(operations / peak, bytes > 0 ? bytes / bandwidth : 0) / cycles));
}

static json_t *critical_of(const json_t *report) {
    Cycle by_cause[CAUSE_COUNT];
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        by_cause[cause] = (Cycle)chain_cycles(report, cause);
    json_t *stages = json_array(), *stage;
    size_t i;
    json_array_foreach(report_get(report, "stages"), i, stage)
        json_array_append_new(stages, json_pack("{sO sI sO}", "name", report_get(stage, "name"),
                                                "cycles", (json_int_t)chain_cycles_in(stage),
                                                "causes", report_get(stage, "critical")));
    return json_pack("{so so}", "causes", figure_causes(by_cause), "stages", stages);
}

static json_t *remedies_to_json(const Explainer *explainer) {
    json_t *list = json_array();
    for (guint i = 0; i < explainer->remedies->len; i++) {
        const Remedy *remedy = &g_array_index(explainer->remedies, Remedy, i);
        const json_t *report = remedy->trial->report;
        json_array_append_new(
            list, json_pack("{ss so sO sO sO sO sb ss? ss?}", "group", remedy->group, "set",
                            trial_sets_to_json(remedy->trial), "cycles",
                            report_get(report, "cycles"), "seconds", report_get(report, "seconds"),
                            "latency_seconds", report_get(report, "frames.latency_seconds"),
                            "deadline_met", report_get(report, "deadline.met"), "turns_verdict",
                            turns_verdict(explainer->base, remedy->trial), "relieves",
                            remedy->limit, "text", remedy->text));
    }
    return list;
}

// Of a pipeline's stages, those that gain most are each confirmed alone.
static Tuning *search_mappings(const Run *run, const Trial *base, TuneOptions options,
                               GError **error) {
    options.ignores_sweep = true;
    options.report = base->report;
    // A longer pipeline takes longer to run, and each run tries more.
    guint stages = run->stages->len;
    options.budget = stages == 1 ? 20 : stages <= 4 ? 12 : 8;
    g_autoptr(Tuning) tuning = tune(run->experiment, options, error);
    if (!tuning)
        return NULL;
    g_ptr_array_set_size(tuning->stage_bests, (gint)MIN(tuning->stage_bests->len, STAGES_SHOWN));
    return trials_run(tuning->stage_bests, options.workers, error) ? g_steal_pointer(&tuning)
                                                                   : NULL;
}

json_t *explain(const Run *run, json_t *report, TuneOptions options, GError **error) {
    g_autoptr(Trial) base = trial_new(run->experiment);
    base->report = json_copy(report);
    fingerprints_add(base->report, run);
    g_autoptr(GArray) remedies = g_array_new(false, false, sizeof(Remedy));
    g_autoptr(GPtrArray) extras = trials_new();
    Explainer explainer = {base, options.workers, remedies, extras};
    g_autoptr(Tuning) tuning = search_mappings(run, base, options, error);
    g_autoptr(GArray) pulls = tuning ? levers_pull(run, base, options, error) : NULL;
    if (!pulls)
        return NULL;
    add_mappings(&explainer, tuning);
    for (guint i = 0; i < pulls->len; i++) {
        const Pull *pull = &g_array_index(pulls, Pull, i);
        add_remedy(&explainer, (Remedy){pull->trial, "machine", pull->text, pull->limit});
    }
    g_array_sort(remedies, compare_remedies);
    if (!add_combination(&explainer, tuning->best, error))
        return NULL;
    g_array_sort(remedies, compare_remedies);
    const char *key, *bottleneck = bottleneck_of(base, pulls, &key);
    return json_pack("{sO sO sO sO ss ss? so so so so}", "cycles", report_get(report, "cycles"),
                     "seconds", report_get(report, "seconds"), "verified",
                     report_get(report, "verified"), "deadline", report_get(report, "deadline"),
                     "bottleneck", bottleneck, "bottleneck_key", key, "critical",
                     critical_of(report), "roofline", roofline_of(run, report), "findings",
                     findings_of(run), "remedies", remedies_to_json(&explainer));
}
