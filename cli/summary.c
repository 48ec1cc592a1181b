#include "cli/summary.h"

#include "cli/profile.h"
#include "cli/range_table.h"
#include "cli/tile_map.h"
#include "study/experiment/fused_report.h"
#include "study/experiment/pipeline/accuracy.h"
#include "study/experiment/report_json.h"

#include <math.h>
#include <stdio.h>

static Text count_text(int64_t count) {
    return text_count(count >= 0 ? (double)count : NAN);
}

static Text bytes_text(int64_t bytes) {
    return text_bytes((double)bytes);
}

static Text real_text(double value) {
    return text_real(isfinite(value) ? value : NAN);
}

// Values are spelt as in a file.
static void print_keys(const char *label, json_t *taken) {
    g_autoptr(json_t) object = taken;
    const char *key;
    json_t *value;
    bool is_first = true;
    json_object_foreach(object, key, value) {
        if (json_is_object(value) || g_strcmp0(json_string_value(value), "auto") == 0)
            continue;
        printf(is_first ? "%-12s" : "%s", is_first ? label : ", ");
        printf("%s %s", key, text_json(value).chars);
        is_first = false;
    }
    if (!is_first)
        putchar('\n');
}

static void print_inputs(const Stage *stage, bool is_pipeline) {
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        if (!file_is_read_input(file))
            continue;
        const Origin *origin = &file->origin;
        g_autofree char *shape = shape_text(&file->given->shape);
        printf("Input       ");
        if (is_pipeline)
            printf("%s.", stage->name);
        printf("%s: %s %s%s, from ", file->argument->spec->name, shape,
               file->given->shape.is_complex ? "complex " : "", number_type_name(origin->type));
        if (origin->name)
            printf("%s in ", origin->name);
        printf("%s (%s)\n", file->path, origin->format);
    }
}

// A time that rests on assumed numbers supports two digits, and so its margin no finer a unit.
static Text rounded_margin(double margin, double latency_seconds, bool *is_close) {
    // About the model's own error against silicon.
    static const double close_share = 0.05;
    double unit = pow(10, floor(log10(fmax(latency_seconds, margin))) - 1);
    *is_close = margin < fmax(unit, close_share * latency_seconds);
    if (margin < unit)
        return text_of("under %s", text_seconds(unit).chars);
    return text_of("about %s", text_seconds(unit * round(margin / unit)).chars);
}

static void print_margin(const Figures *figures) {
    const Deadline *deadline = &figures->deadline;
    double margin = fabs(deadline->slack_seconds);
    bool is_close = false;
    Text text = figures->assumed_count
                    ? rounded_margin(margin, figures->frames.latency_seconds, &is_close)
                    : text_seconds(margin);
    printf(deadline->is_met ? "Deadline    %s: met, with %s to spare%s\n"
                            : "Deadline    %s: MISSED by %s%s\n",
           text_seconds(deadline->seconds).chars, text.chars,
           is_close ? ": too close to call" : "");
}

void summary_print_deadline(const Figures *figures) {
    const Frames *frames = &figures->frames;
    if (frames->count == 1 && frames->latency_cycles != figures->cycles)
        printf("Latency     %s after the last sample\n",
               text_seconds(frames->latency_seconds).chars);
    if (frames->count > 1)
        printf("Frames      %s, each within %s; one every %s cycles, or %s a second\n",
               count_text(frames->count).chars, text_seconds(frames->latency_seconds).chars,
               text_count(frames->period_cycles).chars, real_text(frames->per_second).chars);
    if (frames->release.period_seconds > 0)
        printf("Period      %s: %s, with a backlog of up to %s; it could hold %s\n",
               text_seconds(frames->release.period_seconds).chars,
               frames->release.keeps_up ? "keeps up" : "FALLS BEHIND",
               count_text(frames->release.backlog).chars,
               text_seconds(frames->release.shortest_period_seconds).chars);
    if (figures->deadline.is_set)
        print_margin(figures);
}

static void print_mismatch(const Report *report) {
    const CheckResults *check = &report->first_wrong->tally.check;
    const Mismatch *first = &check->first;
    printf("Wrong       ");
    if (report->stage_count > 1)
        printf("in stage %s, ", report->first_wrong->name);
    if (isnan(first->tolerance)) {
        printf("%s is %s, which leaves a later stage's check nothing to go by\n", first->place,
               isnan(first->got) ? "NaN" : "infinite");
        return;
    }
    printf("%s: expected %.9g, got %.9g (%.2g is allowed; %s of %s compared values are wrong)\n",
           first->place, first->expected, first->got, first->tolerance,
           count_text(check->wrong).chars, count_text(check->compared).chars);
}

void summary_print_verdict(const Report *report) {
    const CheckResults *check = &report->figures.check;
    g_autoptr(GPtrArray) unchecked = report_unchecked_stages(report);
    guint checked = (guint)report->stage_count - unchecked->len;
    printf("%s: ", report->title.chars);
    if (!run_has_values(report->run)) {
        puts("timed, with no values and no check");
        return;
    }
    if (checked && unchecked->len && !check_has_failed(check))
        printf("%u verified, and %u with no reference to check against\n", checked, unchecked->len);
    else if (!check->compared)
        puts("done, with no reference to check against");
    else if (!isfinite(check->max_error))
        puts("WRONG RESULT: an output is infinite or NaN");
    else
        printf("%s (largest error %.2g of the largest value)\n",
               check_has_failed(check) ? "WRONG RESULT" : "verified", check->max_error);

    if (report->first_wrong)
        print_mismatch(report);
    if (unchecked->len && report->stage_count > 1) {
        g_autofree char *names = g_strjoinv(", ", (char **)unchecked->pdata);
        printf("Not checked %s\n", names);
    }
}

static const char *unit_text(Peak peak) {
    static const char *const texts[] = {"its vector unit", "its matrix unit",
                                        "its vector and matrix units in turn"};
    return texts[peak.unit];
}

static Text decibels_text(double decibels) {
    if (isnan(decibels))
        return text_of("-");
    return decibels >= EXACT_DB ? text_of("exact") : text_of("%.1f dB", decibels);
}

static void print_accuracy(const Report *report) {
    const Figures *figures = &report->figures;
    if (figures->saturations < 0 ||
        (!accuracy_has_narrow_types(report->run->pipeline) && !figures->saturations))
        return;
    printf("Accuracy    SNR %s against %s; %s saturations\n", decibels_text(figures->snr_db).chars,
           report->stage_count > 1 ? "the same chain in float32" : "double precision",
           count_text(figures->saturations).chars);
}

static void print_work(const Report *report) {
    const Figures *figures = &report->figures;
    printf("Efficiency  E = %s on the %u tiles in use; %s on the %s that compute; %s on all %s\n",
           real_text(figures->efficiency).chars, report->chip.pes->len,
           real_text(figures->efficiency_compute).chars, count_text(figures->tiles.compute).chars,
           real_text(figures->efficiency_machine).chars, count_text(figures->tiles.machine).chars);
    if (figures->peak.unit != PEAK_OF_VECTOR_UNIT ||
        accuracy_has_narrow_types(report->run->pipeline))
        printf("Peak        %s operations a cycle on each tile, with %s\n",
               real_text(figures->peak.operations).chars, unit_text(figures->peak));
    if (!report->run->pipeline->is_listed)
        printf("W/Q         %s (W = %s, Q = %s)\n", real_text(figures->w_over_q).chars,
               count_text(figures->w).chars, real_text(figures->q).chars);
    printf("Operations  %s useful, %s executed\n", count_text(figures->operations.useful).chars,
           count_text(figures->operations.executed).chars);
}

static void print_assumed(int count) {
    if (count)
        printf("Assumed     the time rests on %d assumed or fitted number%s: --range says how far "
               "it could move\n",
               count, count > 1 ? "s" : "");
}

static void print_figures(const Report *report, const Range *range) {
    const Figures *figures = &report->figures;
    bool computes = figures->operations.executed > 0;
    printf("Time        %s cycles = %s", count_text(figures->cycles).chars,
           text_seconds(figures->seconds).chars);
    bool is_on_integers =
        ts_is_integer(report->stages[report->stage_count - 1].stage->plan->task_type);
    printf(computes ? ", %s %s\n" : "\n", real_text(figures->gflops).chars,
           is_on_integers ? "GOP/s" : "GFLOP/s");
    summary_print_deadline(figures);
    if (range)
        range_print_verdict(range);
    else
        print_assumed(figures->assumed_count);
    print_accuracy(report);
    if (computes)
        print_work(report);
    printf("Bytes       DDR %s in, %s out; network %s; fullest scratchpad %s\n",
           bytes_text(figures->bytes.ddr_read).chars, bytes_text(figures->bytes.ddr_written).chars,
           bytes_text(figures->bytes.noc).chars, bytes_text(figures->bytes.scratchpad_peak).chars);
    const DramResults *dram = &figures->dram;
    if (dram->activates)
        printf("DRAM        %s activates, %s row hits, %s row misses; waits for rows %.0f%% of the "
               "time\n",
               count_text(dram->activates).chars, count_text(dram->row_hits).chars,
               count_text(dram->row_misses).chars, 100 * dram->row_wait_share);
    printf("Energy      %s at %s W (an estimate)\n", text_joules(figures->energy.joules).chars,
           real_text(figures->energy.watts).chars);
}

// Where the stage leaves its outputs for others.
static const char *handover_of(const Pipeline *pipeline, const Stage *stage) {
    for (guint i = 0; i < pipeline->handovers->len; i++)
        if (pipeline_handover(pipeline, i)->producer == stage)
            return handover_is_fused_away(pipeline, pipeline_handover(pipeline, i))
                       ? "fused"
                       : handover_memory_name(pipeline, pipeline_handover(pipeline, i));
    return "-";
}

static const char *check_text(const CheckResults *check) {
    if (!check->compared)
        return "none";
    return check_has_failed(check) ? "WRONG" : "verified";
}

static void print_conversions(const Handover *handover) {
    for (guint i = 0; i < handover->conversions->len; i++) {
        const Conversion *conversion = handover_conversion(handover, i);
        printf("  %s spends %s of its cycles copying %s from %s to %s\n", conversion->reader->name,
               count_text(conversion->cycles).chars, handover->name, conversion->from,
               conversion->to);
    }
}

static void print_fused(const Pipeline *pipeline, const Group *group) {
    const StripTable *table = group->strips;
    for (int i = 0; i < table->loop_count; i++) {
        LoopFigures loop = fused_loop_figures(table, i);
        const char *separator = i == 0 ? "  Fused: " : "    then ";
        FOR_EACH_STAGE(stage, pipeline, loop.stages) {
            printf("%s%s", separator, stage->name);
            separator = " + ";
        }
        printf(", in %s strip%s of %s x %s\n", count_text(loop.strips).chars,
               loop.strips > 1 ? "s" : "", count_text(loop.rows).chars,
               count_text(loop.columns).chars);
    }
    if (table->loop_count > 1)
        printf("    in %s round%s, through line buffers\n", count_text(table->round_count).chars,
               table->round_count > 1 ? "s" : "");
}

static void print_stages(const Report *report) {
    const Pipeline *pipeline = report->run->pipeline;
    const char *format = "%-12s %-10s %-8s %11s %6s %10s  %-10s  %s\n";
    putchar('\n');
    printf(format, "Stage", "Kernel", "Clusters", "Cycles", "E", "DDR", "Hands over", "Check");
    for (int i = 0; i < report->stage_count; i++) {
        const Stage *stage = report->stages[i].stage;
        const TaskTraffic *traffic = &stage->tally.counters.traffic;
        int first = stage->first_cluster, last = first + stage_clusters(stage) - 1;
        double efficiency = report->stages[i].efficiency;
        printf(format, stage->name, stage->plan->kernel->name,
               text_of(last > first ? "%d-%d" : "%d", first, last).chars,
               count_text(stage->tally.busy_cycles).chars,
               efficiency > 0 ? text_of("%.3f", efficiency).chars : "-",
               bytes_text(traffic->ddr_read_bytes + traffic->ddr_written_bytes).chars,
               handover_of(pipeline, stage), check_text(&stage->tally.check));
    }
    for (guint i = 0; i < pipeline->handovers->len; i++)
        print_conversions(pipeline_handover(pipeline, i));
    for (guint i = 0; i < pipeline->groups->len; i++)
        if (group_is_fused(pipeline_group(pipeline, i)))
            print_fused(pipeline, pipeline_group(pipeline, i));
}

static void print_precision(const Report *report) {
    const char *format = "%-12s %-20s %10s %14s %12s\n";
    putchar('\n');
    printf(format, "Stage", "Types", "SNR", "Chain's SNR", "Saturations");
    for (int i = 0; i < report->stage_count; i++) {
        const Stage *stage = report->stages[i].stage;
        const ts_plan *plan = stage->plan;
        const char *input = number_type_name(buffer_number_type(plan->input_type));
        const char *output = number_type_name(buffer_number_type(plan->output_type));
        Text types = input == output ? text_of("%s", input) : text_of("%s to %s", input, output);
        printf(format, stage->name, plan->kernel->types ? types.chars : "-",
               decibels_text(powers_snr_db(&stage->tally.check.powers)).chars,
               decibels_text(powers_snr_db(&stage->tally.chain)).chars,
               count_text(report->stages[i].saturations).chars);
    }
}

void summary_print_bar(const char *label, double share) {
    enum { WIDTH = 40 };
    printf("  %-18s %5.1f%% %.*s\n", label, 100 * share, (int)lround(share * WIDTH),
           "########################################");
}

static void print_causes(const RuntimeResults *chip) {
    double total = (double)chip->cycles * chip->pes->len;
    puts("\nWhere the cycles went, on the tiles in use");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double cycles = 0;
        for (guint i = 0; i < chip->pes->len; i++)
            cycles += (double)g_array_index(chip->pes, PeResults, i).cycles[cause];
        if (cycles / total >= 0.0005)
            summary_print_bar(cause_name(cause), cycles / total);
    }
}

// They are sorted by kind.
static void print_resources(const GArray *resources) {
    if (resources->len)
        puts("\nThe busiest resource of each kind");
    for (guint i = 0; i < resources->len;) {
        const ResourceResults *busiest = &g_array_index(resources, ResourceResults, i);
        for (; i < resources->len; i++) {
            const ResourceResults *next = &g_array_index(resources, ResourceResults, i);
            if (!g_str_equal(next->kind, busiest->kind))
                break;
            busiest = next->utilization > busiest->utilization ? next : busiest;
        }
        summary_print_bar(busiest->name, busiest->utilization);
    }
}

void summary_print(const Report *report, const Range *range) {
    const ts_plan *first = report->stages[0].stage->plan;
    bool is_pipeline = report->run->pipeline->is_listed;
    summary_print_verdict(report);
    putchar('\n');
    for (int i = 0; i < report->stage_count; i++)
        print_inputs(report->stages[i].stage, is_pipeline);
    if (!is_pipeline) {
        print_keys("Problem", settings_to_json(first->problem, NULL));
        print_keys("Mapping", settings_to_json(first->mapping, first->style));
    }
    print_figures(report, range);
    if (report->stage_count == 1)
        print_keys("Metrics", metrics_to_json(first));
    if (is_pipeline)
        print_stages(report);
    if (is_pipeline && accuracy_has_narrow_types(report->run->pipeline) &&
        run_has_values(report->run))
        print_precision(report);
    print_causes(&report->chip);
    tile_map_print(report);
    print_resources(report->chip.resources);
    for (int i = 0; i < report->stage_count; i++)
        if (report->stages[i].stage->plan->profile)
            profile_print(report->stages[i].stage);
    if (range)
        range_print_tables(range);
}
