#include "study/explain/levers.h"

#include "study/explain/chain.h"
#include "study/report.h"

#include <math.h>

#define BIT(cause) (1U << CAUSE_##cause)

enum {
    MOST_STEPS = 10,
    // The causes that hide a wait for data: it may be another task that waits for the copy.
    DATA = BIT(DMA) | BIT(DDR) | BIT(RECEIVE) | BIT(SEND),
    BANKS = BIT(BANK_CONFLICT) | BIT(DMA),
};

// Of the run: what takes less is not worth a simulation.
static const double least_share = 0.03;

typedef struct {
    const char *key, *limit, *what;
    double factor;   // of one step; a boolean is turned on
    unsigned causes; // on the critical chain, that it could shorten
    enum { ALWAYS, WITH_DDR, WITH_DMA, WITH_BANKS, WITH_SLOW_OPERATIONS, WITH_MANY_COPIES } needs;
    bool is_broad;
} Lever;

static const Lever levers[] = {
    {"pe.lanes", "compute", "SIMD lanes", 2, .causes = BIT(COMPUTE)},
    {"pe.fma", "compute", "Fused multiply-add", 1, .causes = BIT(COMPUTE)},
    {"pe.root_cycles", "compute", "Cycles for a root", 0.25, BIT(COMPUTE),
     .needs = WITH_SLOW_OPERATIONS},
    {"pe.divide_cycles", "compute", "Cycles for a divide", 0.25, BIT(COMPUTE),
     .needs = WITH_SLOW_OPERATIONS},
    {"clusters", "compute", "Clusters", 2, BIT(COMPUTE) | BIT(OVERHEAD), WITH_DMA, true},
    {"ddr.channels", "ddr", "DDR channels", 2, DATA, WITH_DDR, true},
    {"ddr.bytes_per_cycle", "ddr", "Bytes a cycle of each DDR channel", 2, DATA, .needs = WITH_DDR},
    {"ddr.latency_cycles", "ddr", "Cycles of DDR latency", 0.25, DATA, .needs = WITH_DDR},
    {"cache.bytes", "ddr", "Bytes of each PE's cache", 4, BIT(DDR), .needs = WITH_DDR},
    {"noc.link_bytes", "noc", "Bytes a cycle of each link", 2, .causes = DATA},
    {"noc.hop_cycles", "noc", "Cycles for a hop", 0.25, .causes = DATA},
    {"scratchpad.banks", "scratchpad", "Banks", 2, BANKS, .needs = WITH_BANKS},
    {"scratchpad.latency_cycles", "scratchpad", "Cycles of scratchpad latency", 0.25,
     .causes = BIT(MEMORY)},
    {"pe.access_bytes", "scratchpad", "Bytes that a PE loads or stores in a cycle", 2,
     .causes = BIT(MEMORY)},
    {"scratchpad.bytes", "scratchpad", "Bytes of each scratchpad", 2, DATA, WITH_BANKS, true},
    {"dma.setup_cycles", "dma", "Cycles to set a DMA job up", 0.25, DATA, .needs = WITH_DMA},
    {"dma.issue_cycles", "dma", "Cycles to queue a DMA job", 0.25, BIT(DMA),
     .needs = WITH_MANY_COPIES},
    {"dma.threads", "dma", "DMA threads in a cluster", 2, DATA, .needs = WITH_DMA},
    {"barrier_cycles", "sync", "Cycles for a barrier", 0.25, .causes = BIT(BARRIER)},
};

typedef struct {
    const Lever *lever;
    const Setting *setting;
    double value;
    int steps;
    Trial *latest;
    double cycles; // before the latest step
    bool has_met;  // the deadline, at an earlier step
    guint spare;   // 1 + the index of its pull that a further step replaces, or 0
} Progress;

static double value_of(const Setting *setting) {
    bool is_real = setting->parameter.type == PARAMETER_REAL;
    return is_real ? setting->value.real : (double)setting->value.integer;
}

// Any operation but a divide or a root takes at most a cycle.
static bool has_slow_operations(const Run *run) {
    for (guint i = 0; i < run->stages->len; i++) {
        const Tally *tally = &run_stage_at(run, i)->tally;
        if (tally->spent[CAUSE_COMPUTE] * run->machine->pe.lanes >
            tally->executed + tally->executed / 8)
            return true;
    }
    return false;
}

static bool has_many_copies(const Run *run) {
    int64_t copies = 0;
    for (guint i = 0; i < run->stages->len; i++) {
        const GPtrArray *tasks = run_stage_at(run, i)->plan->tasks;
        int64_t most = 0;
        for (guint j = 0; j < tasks->len; j++)
            most = MAX(most, ((ts_task *)tasks->pdata[j])->copies_started);
        copies += most * run->pipeline->frames;
    }
    return (double)copies * (double)run->machine->dma.issue_cycles >=
           least_share * (double)run->engine->end;
}

static bool has_reason(const Lever *lever, const Run *run, const json_t *report) {
    const Machine *machine = run->machine;
    const bool has[] = {true,
                        machine->ddr.channels > 0,
                        machine->dma.threads > 0,
                        machine->scratchpad.banks > 0,
                        has_slow_operations(run),
                        has_many_copies(run)};
    double cycles = 0;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        cycles += lever->causes >> cause & 1 ? chain_cycles(report, cause) : 0;
    return has[lever->needs] && cycles >= least_share * report_number(report, "cycles");
}

// Returns NULL at the end of the key's range.
static Trial *step(Progress *progress, const Trial *base) {
    const Parameter *range = &progress->setting->parameter;
    double value = progress->value * progress->lever->factor;
    if (range->type != PARAMETER_REAL)
        value = floor(value);
    value = range->type == PARAMETER_BOOLEAN ? 1 : fmax(value, range->minimum);
    if (value == progress->value || progress->steps++ == MOST_STEPS)
        return NULL;
    Trial *trial = trial_copy(base);
    // The machine changes no value, but for how a sum is rounded.
    trial->skips_checks = true;
    trial->limit = (Cycle)trial_cycles(base);
    progress->value = value;
    if (range->type == PARAMETER_BOOLEAN)
        trial_set(trial, "machine.%s=true", range->name);
    else
        trial_set(trial, "machine.%s=%.15g", range->name, value);
    return trial;
}

static void pull_clear(void *pointer) {
    Pull *pull = pointer;
    trial_free(pull->trial);
    g_free(pull->text);
}

static Pull pull_of(const Progress *progress) {
    const Lever *lever = progress->lever;
    Pull pull = {trial_copy(progress->latest), lever->limit, !lever->is_broad,
                 progress->setting->parameter.type == PARAMETER_BOOLEAN
                     ? g_strdup(lever->what)
                     : g_strdup_printf("%s: %.15g in place of %.15g", lever->what, progress->value,
                                       value_of(progress->setting))};
    pull.trial->report = json_incref(progress->latest->report);
    return pull;
}

// Keeps the latest step if it pays. Returns whether to take another.
static bool judge(Progress *progress, const Trial *base, GArray *pulls) {
    double cycles = trial_cycles(progress->latest), gain = 1 - cycles / progress->cycles;
    const json_t *met = report_get(progress->latest->report, "deadline.met");
    bool turns = json_is_true(met) && !progress->has_met && report_has_failed(base->report);
    bool is_milestone = turns || progress->steps == 1;
    if (gain <= 0 || (!is_milestone && gain < 0.02))
        return false;
    if (!progress->spare) {
        g_array_set_size(pulls, pulls->len + 1);
        progress->spare = pulls->len;
    } else {
        pull_clear(&g_array_index(pulls, Pull, progress->spare - 1));
    }
    g_array_index(pulls, Pull, progress->spare - 1) = pull_of(progress);
    progress->spare = is_milestone ? 0 : progress->spare;
    progress->has_met |= json_is_true(met);
    progress->cycles = cycles;
    return !progress->lever->is_broad && gain >= (json_is_false(met) ? 0.08 : 0.25);
}

GArray *levers_pull(const Run *run, const Trial *base, TuneOptions options, GError **error) {
    g_autoptr(GArray) pulls = g_array_new(false, false, sizeof(Pull));
    g_array_set_clear_func(pulls, pull_clear);
    Progress active[G_N_ELEMENTS(levers)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(levers); i++) {
        const Setting *setting = settings_find(run->machine->settings, levers[i].key);
        if (has_reason(&levers[i], run, base->report))
            active[count++] =
                (Progress){&levers[i], setting, value_of(setting), .cycles = trial_cycles(base)};
    }
    for (int64_t done = 0; count;) {
        g_autoptr(GPtrArray) round = trials_new();
        for (size_t i = 0; i < count; i++)
            if ((active[i].latest = step(&active[i], base)))
                g_ptr_array_add(round, active[i].latest);
        if (options.on_progress)
            options.on_progress(done, done + round->len);
        done += round->len;
        if (!trials_run(round, options.workers, error))
            return NULL;
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            if (active[i].latest && judge(&active[i], base, pulls))
                active[left++] = active[i];
        count = left;
    }
    return g_steal_pointer(&pulls);
}
