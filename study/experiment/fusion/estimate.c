#include "study/experiment/fusion/estimate.h"

#include "kernels/common/loop_estimate.h"
#include "kernels/common/strip_fetch.h"
#include "kernels/common/strip_walk.h"
#include "kernels/common/team.h"
#include "models/plan/types.h"
#include "study/experiment/fusion/demand.h"
#include "study/experiment/fusion/rooms.h"

#include <math.h>

// One team's time, as it goes through its steps.
typedef struct {
    double cycles, steps;
    double gets, puts; // of the present step, if they had the machine to themselves
} TeamTime;

static void end_step(TeamTime *time, double compute_cycles, bool overlaps) {
    time->cycles += overlaps ? fmax(compute_cycles, fmax(time->gets, time->puts))
                             : compute_cycles + time->gets + time->puts;
    time->steps++;
    time->gets = time->puts = 0;
}

static const Machine *machine_of(const ts_plan *plan) {
    return machine_for_estimates(plan->machine);
}

static void add_transfer(TeamTime *time, TransferDemand *demand, Transfer transfer) {
    double *longest = transfer.writes ? &time->puts : &time->gets;
    *longest = fmax(*longest, transfer_demand_add(demand, transfer));
}

static double launch_cycles(const Machine *machine, TeamTime busiest,
                            const TransferDemand *demand) {
    double transfers = transfer_demand_cycles(demand);
    double fixed = (double)(machine->start_cycles + machine->barrier_cycles +
                            2 * machine->dma.setup_cycles + machine->ddr.latency_cycles);
    double longer = estimate_overlapped(busiest.cycles, transfers);
    return fixed + longer + fmin(busiest.cycles, transfers) / fmax(busiest.steps, 1);
}

// The cluster whose scratchpad has the start of a patch, or -1.
static int holder_of(const ts_plan *plan, ts_patch patch, int cluster) {
    const ts_buffer *buffer = patch.buffer;
    if (!buffer)
        return -1;
    if (buffer->at.memory == MEMORY_SCRATCHPAD)
        return buffer_cluster_at(buffer, buffer_offset_of(buffer, patch.offset));
    for (guint i = 0; i < plan->arguments->len; i++)
        if (argument_at(plan, i)->buffer == buffer && argument_at(plan, i)->is_resident)
            return cluster;
    return -1;
}

// For one PE to do all of it: its operations, and a load or a store of each number.
static double work_cycles(const ts_plan *plan) {
    double numbers = 0;
    for (guint i = 0; i < plan->arguments->len; i++)
        if (argument_at(plan, i)->buffer && !argument_is_list(argument_at(plan, i)))
            numbers += (double)buffer_elements(argument_at(plan, i)->buffer);
    double operations = plan->useful_operations < 0 ? numbers : (double)plan->useful_operations;
    double roots = plan->offer.fusion ? (double)plan->offer.fusion->roots : 0;
    InstructionKind root =
        plan->is_relaxed ? instruction_relaxed(INSTRUCTION_ROOT) : INSTRUCTION_ROOT;
    return operations / types_highest_peak(plan) + numbers / types_vector_peak(plan) +
           roots * (double)machine_of(plan)->pe.costs[root].issue_cycles;
}

// To start a kernel's loops on a strip, and for a team to meet between them.
static double call_cycles(const Machine *machine, bool is_for_team) {
    enum { LOOPS = 2, TEAM_LOOPS = 5 };
    double start = (double)(machine->scratchpad.latency_cycles + machine->pe.lanes);
    return is_for_team ? TEAM_LOOPS * (start + (double)machine->barrier_cycles) : LOOPS * start;
}

// ---- A stage on its own ----

static double piece_size(const ts_strip *piece) {
    return (double)(region_elements(piece->region) * MAX(piece->terms.count, 1));
}

static double size_of_all_pieces(const ts_plan *plan) {
    double size = 0;
    for (guint i = 0; i < plan->teams->len; i++) {
        const ts_team_def *def = &((const ts_team *)plan->teams->pdata[i])->def;
        for (const ts_strip_loop *loop = def->loops; loop < def->loops + def->loop_count; loop++)
            for (StripWalk walk = strip_walk_of(loop); strip_walk_next(&walk);)
                size += piece_size(&walk.piece);
    }
    return size;
}

static void add_loop(const ts_plan *plan, const ts_team *team, const ts_strip_loop *loop,
                     double cycles_of_each, TeamTime *time, TransferDemand *demand) {
    int cluster = team->tasks[0]->cluster;
    // The put then does the work.
    bool is_turned_by_dma =
        loop->output.room == TS_INPUT_ROOM && plan->offer.fusion && plan->offer.fusion->turns;
    Fetch last[TS_MAX_STRIP_INPUTS] = {0};
    for (StripWalk walk = strip_walk_of(loop); strip_walk_next(&walk);) {
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
            if (!loop->inputs[i].whole.buffer)
                continue;
            Fetch fetch =
                fetch_of(loop->inputs[i].whole, strip_needs(&loop->inputs[i], &walk.piece));
            if (!fetches_match(&fetch, &last[i]))
                add_transfer(time, demand,
                             (Transfer){cluster, fetch.source,
                                        .holder = holder_of(plan, fetch.source, cluster)});
            last[i] = fetch;
        }
        ts_patch target =
            ts_crop(loop->output.whole, walk.piece.region.rows, walk.piece.region.columns);
        if (walk.piece.is_last)
            add_transfer(time, demand,
                         (Transfer){cluster, target, holder_of(plan, target, cluster), true,
                                    is_turned_by_dma});
        double compute = cycles_of_each * piece_size(&walk.piece) / (double)team->size +
                         call_cycles(machine_of(plan), team->size > 1);
        end_step(time, is_turned_by_dma ? 0 : compute, team->def.buffers > 1);
    }
}

// Each cluster moves an equal share of it.
static void add_whole(const ts_plan *plan, ts_buffer *buffer, bool writes, TransferDemand *demand) {
    int64_t clusters = MAX(plan->share.clusters, 1);
    for (int64_t share = 0; buffer && share < clusters; share++) {
        int cluster = plan->first_cluster + (int)share;
        ts_span numbers = ts_share(buffer_elements(buffer), clusters, share);
        ts_patch part =
            ts_crop(ts_dense(buffer, 1, buffer_elements(buffer), 1), (ts_span){0, 1}, numbers);
        if (numbers.count)
            transfer_demand_add(demand, (Transfer){cluster, part, holder_of(plan, part, cluster),
                                                   .writes = writes});
    }
}

// With no strips to go by, each task has an equal share, and each tensor is moved once.
static double cycles_without_strips(const ts_plan *plan, TransferDemand *demand) {
    for (guint i = 0; i < plan->arguments->len; i++)
        if (!argument_is_list(argument_at(plan, i)))
            add_whole(plan, argument_at(plan, i)->buffer, argument_at(plan, i)->is_output, demand);
    return launch_cycles(machine_of(plan),
                         (TeamTime){.cycles = work_cycles(plan) / plan->tasks->len}, demand);
}

static double conversion_cycles(const ts_plan *plan, const StageFile *file) {
    g_autoptr(TransferDemand) demand = transfer_demand_new(machine_of(plan));
    ts_buffer *input = arguments_find_among(plan, file->argument->spec->name, false)->buffer;
    add_whole(plan, input, false, demand);
    add_whole(plan, input, true, demand);
    return launch_cycles(machine_of(plan), (TeamTime){0}, demand);
}

static double plan_cycles(const ts_plan *plan) {
    g_autoptr(TransferDemand) demand = transfer_demand_new(machine_of(plan));
    if (!plan->teams->len)
        return cycles_without_strips(plan, demand);
    double cycles_of_each = work_cycles(plan) / fmax(size_of_all_pieces(plan), 1);
    TeamTime busiest = {0};
    for (guint i = 0; i < plan->teams->len; i++) {
        const ts_team *team = plan->teams->pdata[i];
        TeamTime time = {0};
        for (int loop = 0; loop < team->def.loop_count; loop++)
            add_loop(plan, team, &team->def.loops[loop], cycles_of_each, &time, demand);
        busiest = time.cycles > busiest.cycles ? time : busiest;
    }
    return launch_cycles(machine_of(plan), busiest, demand);
}

double estimate_stage_cycles(const Stage *stage, const ts_plan *plan) {
    double cycles = plan_cycles(plan);
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->conversion)
            cycles += conversion_cycles(plan, stage_file_at(stage, i));
    return cycles;
}

// ---- A fused group ----

typedef struct {
    const StripTable *table;
    TransferDemand *demand;
    double cycles_of_each[MAX_STAGES]; // element of a stage's output, on one PE
    // Of the cluster that is being followed:
    int cluster;
    TeamTime time;
    ts_region (*last_needs)[TS_MAX_STRIP_INPUTS]; // by place
} Estimator;

// Rounds' strips lie evenly over a line buffer's slabs.
static int line_buffer_holder(const Estimator *estimator, int place, int64_t strip) {
    Clusters home =
        loop_busy_clusters(estimator->table, strip_table_last_reader(estimator->table, place));
    return home.first + (int)((strip + strip / home.count) % home.count);
}

static void add_transfers(Estimator *estimator, int place, int64_t strip) {
    const StripTable *table = estimator->table;
    const ChainStage *stage = &table->chain.stages[place];
    const ts_strip_loop *loop = chain_loop(&table->chain, place);
    const StagePart *part = strip_part(table, place, strip);
    int cluster = estimator->cluster;
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
        if (!room_is_fetched(table, place, i) ||
            regions_are_equal(part->needs[i], estimator->last_needs[place][i]))
            continue;
        estimator->last_needs[place][i] = part->needs[i];
        ts_patch source = fetch_of(loop->inputs[i].whole, part->needs[i]).source;
        int holder = stage->sources[i] == OUTSIDE
                         ? holder_of(stage->stage->plan, source, cluster)
                         : line_buffer_holder(estimator, stage->sources[i], strip);
        add_transfer(&estimator->time, estimator->demand,
                     (Transfer){cluster, source, .holder = holder});
    }
    Transfer put = {cluster, ts_crop(loop->output.whole, part->owned.rows, part->owned.columns),
                    .writes = true};
    if (stage->is_exported) {
        put.holder = holder_of(stage->stage->plan, put.far, cluster);
        add_transfer(&estimator->time, estimator->demand, put);
    }
    if (strip_table_last_reader(table, place)) {
        put.holder = line_buffer_holder(estimator, place, strip);
        add_transfer(&estimator->time, estimator->demand, put);
    }
}

static double stage_cycles(const Estimator *estimator, int place, int64_t strip) {
    const Machine *machine = machine_for_estimates(chain_machine(&estimator->table->chain));
    const ts_fusion *fusion = chain_fusion(&estimator->table->chain, place);
    ts_region region = strip_part(estimator->table, place, strip)->computed;
    ts_region share = cut_share(fusion, region, machine->pes_per_cluster, 0);
    double elements = (double)region_elements(share), calls = 0;
    if (fusion->is_for_team)
        elements /= (double)machine->pes_per_cluster;
    for (StripWalk walk = strip_walk_within(fusion, share); strip_walk_next(&walk);)
        calls++;
    return elements * estimator->cycles_of_each[place] +
           calls * call_cycles(machine, fusion->is_for_team) + (double)machine->barrier_cycles;
}

static TeamTime time_of_cluster(Estimator estimator, int cluster) {
    const StripTable *table = estimator.table;
    g_autoptr(GArray) steps = strip_table_steps(table, cluster);
    ts_region last_needs[MAX_STAGES][TS_MAX_STRIP_INPUTS] = {0};
    estimator.cluster = cluster;
    estimator.last_needs = last_needs;
    double last_puts = 0;
    for (guint i = 0; i < steps->len; i++) {
        const FusedStep *step = &g_array_index(steps, FusedStep, i);
        double compute =
            (double)machine_for_estimates(chain_machine(&table->chain))->barrier_cycles;
        for (int place = step->loop->first; place < step->loop->end; place++) {
            add_transfers(&estimator, place, step->strip);
            compute += stage_cycles(&estimator, place, step->strip);
        }
        // Nothing hides the transfers between two loops that work on the same round.
        if (i > 0 && step[-1].loop < step->loop && step[-1].round == step->round)
            estimator.time.cycles += last_puts + estimator.time.gets;
        last_puts = estimator.time.puts;
        end_step(&estimator.time, compute, true);
    }
    return estimator.time;
}

static double cycles_of_each_element(const Chain *chain, int place) {
    const ts_plan *plan = chain->stages[place].stage->plan;
    ts_patch output = chain_output(chain, place);
    if (chain->stages[place].converted)
        return (double)output.parts / (double)machine_of(plan)->pe.lanes;
    return work_cycles(plan) / (double)region_elements(region_of_all(output));
}

double estimate_fused_cycles(const StripTable *table) {
    const Chain *chain = &table->chain;
    const Machine *machine = machine_for_estimates(chain_machine(chain));
    g_autoptr(TransferDemand) demand = transfer_demand_new(machine);
    Estimator estimator = {table, .demand = demand};
    for (int place = 0; place < chain->count; place++)
        estimator.cycles_of_each[place] = cycles_of_each_element(chain, place);
    Clusters clusters = chain_clusters(chain);
    g_autofree TeamTime *times = g_new0(TeamTime, (size_t)machine->clusters);
    TeamTime busiest = {0};
    for (int cluster = clusters.first; cluster < clusters.first + clusters.count; cluster++) {
        times[cluster] = time_of_cluster(estimator, cluster);
        busiest = times[cluster].cycles > busiest.cycles ? times[cluster] : busiest;
    }
    // A loop on other clusters than the one before starts a round later. On the same, it may have
    // to wait for a step's transfers.
    double filling = 0;
    for (int i = 1; i < table->loop_count; i++) {
        int before = table->loops[i - 1].clusters.first, own = table->loops[i].clusters.first;
        TeamTime shorter = times[before].cycles < times[own].cycles ? times[before] : times[own];
        filling += shorter.cycles / fmax(shorter.steps, 1) / 2;
        if (!clusters_meet(table->loops[i - 1].clusters, table->loops[i].clusters))
            filling += shorter.cycles / (double)table->round_count;
    }
    return launch_cycles(machine, busiest, demand) + filling;
}
