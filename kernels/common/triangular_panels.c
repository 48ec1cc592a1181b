#include "kernels/common/triangular_panels.h"

#include "kernels/common/triangular_tiles.h"

#include <inttypes.h>

typedef struct {
    const StepsDef *def;
    bool is_panel;
    Tiles tiles;
    int64_t strips; // its tiles in all the matrices
    ts_span terms;  // of an update, or a panel's pivots
    Stack source;   // of the tiles
} Step;

typedef struct {
    ts_barrier *barrier; // of the whole machine
    int step_count;
    ts_buffer *right_form;
    PanelRooms *panel_rooms; // of each PE
} Cluster;

// The context of a strip loop.
typedef struct {
    const Step *step;
    const Cluster *cluster;
} ClusterStep;

static const Step *step_of(const ts_strip *strip) {
    return ((const ClusterStep *)strip->context)->step;
}

// ---- What a strip is, and needs ----

// Strips go through the batch first, so that each cluster gets its share of every kind of tile.
static ts_region region_of(const void *context, int64_t number) {
    const Step *step = ((const ClusterStep *)context)->step;
    ts_region tile = tiles_at(&step->tiles, number / step->def->batch);
    tile.rows.first += number % step->def->batch * step->def->n;
    return tile;
}

// Within its matrix.
static ts_region tile_of(const ts_strip *strip) {
    ts_region tile = strip->region;
    tile.rows.first %= step_of(strip)->def->n;
    return tile;
}

static ts_region region_in(const Stack *stack, const ts_strip *strip, ts_span rows,
                           ts_span columns) {
    int64_t n = step_of(strip)->def->n;
    ts_region region =
        stack->is_transposed ? (ts_region){columns, rows} : (ts_region){rows, columns};
    if (!stack->is_shared)
        region.rows.first += strip->region.rows.first / n * n;
    return region;
}

// A factorisation needs nothing above the diagonal.
static ts_region source_needed(const ts_strip *strip) {
    const Step *step = step_of(strip);
    ts_region tile = tile_of(strip);
    if (step->is_panel && step->def->is_factorisation)
        tile.rows = ts_clip(tile.rows, ts_end(step->terms), step->def->n);
    return region_in(&step->source, strip, tile.rows, tile.columns);
}

static const Stack *diagonal_of(const Step *step) {
    return step->def->is_factorisation ? &step->source : &step->def->left;
}

static ts_region diagonal_needed(const ts_strip *strip) {
    const Step *step = step_of(strip);
    return region_in(diagonal_of(step), strip, step->terms, step->terms);
}

static ts_span terms_of(const ts_strip *strip) {
    return step_of(strip)->terms;
}

static ts_region left_needed(const ts_strip *strip) {
    return region_in(&step_of(strip)->def->left, strip, tile_of(strip).rows, strip->terms);
}

static ts_region right_needed(const ts_strip *strip) {
    return region_in(&step_of(strip)->def->right, strip, strip->terms, strip->region.columns);
}

// ---- Computing a strip ----

static void finish_panel(ts_task *task, ts_strip *strip) {
    const ClusterStep *own = strip->context;
    const StepsDef *def = own->step->def;
    PanelTile tile = {def->problem, own->step->terms, tile_of(strip), own->cluster->panel_rooms};
    def->finish_panel(task, strip, &tile);
}

// The PEs of the team each write some of its rows.
static ts_patch right_form_of(ts_task *task, const ts_strip *strip) {
    const ClusterStep *own = strip->context;
    const StepsDef *def = own->step->def;
    ts_patch right = stack_oriented(&def->right, strip->inputs[2]);
    if (right.parts == 1)
        return right;
    ts_patch form = real_form_in(own->cluster->right_form, right.rows, right.columns, right.parts);
    ts_span rows = ts_share(right.rows, strip->members, strip->member);
    ts_body body;
    body.count = 0;
    ts_complex_reg element = emit_element_load(&body, rows_of_patch(right, rows));
    emit_real_form_store(&body, rows_of_patch(form, rows), element, def->conjugation);
    ts_body_run(task, &body, rows.count * right.columns);
    if (strip->barrier)
        ts_barrier_wait(task, strip->barrier);
    return form;
}

static void update_tile(ts_task *task, ts_strip *strip) {
    const StepsDef *def = step_of(strip)->def;
    ts_patch form = right_form_of(task, strip);
    ts_patch left = stack_oriented(&def->left, strip->inputs[1]);
    ts_region tile = tile_of(strip);
    ts_region block =
        tile_share(tile.rows.count, tile.columns.count, strip->members, strip->member);
    bool is_above_diagonal =
        ts_end(ts_within(tile.rows, block.rows)) <= ts_within(tile.columns, block.columns).first;
    if (def->is_factorisation && is_above_diagonal)
        return;

    bool is_one_piece = strip->is_first && strip->is_last;
    ts_patch output = ts_crop(strip->output, block.rows, block.columns);
    ts_patch sums = is_one_piece ? output : ts_crop(strip->sums, block.rows, block.columns);
    if (strip->is_first)
        copy_elements(task, sums, ts_crop(strip->inputs[0], block.rows, block.columns));
    subtract_product(task, sums, rows_of_patch(left, block.rows),
                     ts_crop(form, (ts_span){0, form.rows}, block.columns));
    if (strip->is_last && sums.buffer != output.buffer)
        copy_elements(task, output, sums);
}

static void take_steps(ts_task *task, const ts_member *member) {
    const Cluster *cluster = ((const ClusterStep *)member->context)->cluster;
    for (int step = 0; step < cluster->step_count; step++) {
        if (step > 0)
            ts_barrier_wait(task, cluster->barrier);
        ts_run_strips(task, member, step);
    }
}

// ---- Planning ----

typedef struct {
    const StepsDef *def;
    StepSizes sizes;
    Stack rest; // what the updates leave
    Step *steps;
    int count;
    int64_t most_strips; // of a step
    ts_barrier *barrier;
} Steps;

static void add_step(Steps *steps, bool is_panel, Tiles tiles, ts_span terms, bool is_first_use) {
    const StepsDef *def = steps->def;
    int64_t strips = tiles_count(&tiles) * def->batch;
    steps->steps[steps->count++] =
        (Step){def, is_panel, tiles, strips, terms, is_first_use ? def->start : steps->rest};
    steps->most_strips = ts_larger(steps->most_strips, strips);
}

static void list_steps(ts_plan *plan, Steps *steps) {
    const StepsDef *def = steps->def;
    int64_t n = def->n, block = steps->sizes.block, panels = ts_divide_up(n, block);
    steps->steps = ts_host_memory(plan, 2 * panels, sizeof(Step));
    for (int64_t panel = 0; panel < panels; panel++) {
        if (panel > 0) {
            Update update = update_after(panel * block, block, n);
            bool is_first_use = update.terms.first == 0;
            update.terms = span_in_order(update.terms, def->is_backward, n);
            update.targets = span_in_order(update.targets, def->is_backward, n);
            add_step(steps, false, tiles_of_update(plan, def, steps->sizes, update), update.terms,
                     is_first_use);
        }
        ts_span pivots = span_in_order(ts_piece(n, block, panel), def->is_backward, n);
        add_step(steps, true, tiles_of_panel(plan, def, steps->sizes, pivots), pivots, panel == 0);
    }
}

static ts_strip_loop loop_of(const Steps *steps, const ClusterStep *own) {
    const Step *step = own->step;
    const StepsDef *def = steps->def;
    ts_strip_loop loop = {
        .context = own,
        .inputs = {{"tile", step->source.whole, .needs = source_needed}},
        .region = region_of,
        .sum_type = TS_FLOAT32,
    };
    if (step->is_panel) {
        loop.inputs[1] =
            (ts_strip_input){"left factor", diagonal_of(step)->whole, .needs = diagonal_needed};
        loop.output = (ts_strip_output){"result", .whole = def->result};
        loop.compute = finish_panel;
        return loop;
    }
    loop.inputs[1] = (ts_strip_input){"left factor", def->left.whole, .needs = left_needed};
    loop.inputs[2] = (ts_strip_input){"right factor", def->right.whole, .needs = right_needed};
    loop.output = (ts_strip_output){"result", .whole = steps->rest.whole};
    loop.terms = terms_of;
    loop.most_terms = steps->sizes.chunk;
    loop.compute = update_tile;
    return loop;
}

static void add_rooms(ts_plan *plan, const Steps *steps, Cluster *cluster, const ts_team *team) {
    const StepsDef *def = steps->def;
    StepSizes sizes = steps->sizes;
    int64_t members = ts_machine_of(plan)->pes_per_cluster, columns = def->result.columns;
    if (def->result.parts == 2)
        cluster->right_form = ts_local_new_of(
            plan, ts_team_task(team, 0), "real form", ts_buffer_type(def->result.buffer),
            real_form_numbers(sizes.chunk, ts_smaller(sizes.edge, columns), 2));
    int64_t across = ts_divide_up(ts_smaller(steps_panel_length(sizes), columns), members);
    PanelRoomSizes own = def->panel_rooms(def->problem, sizes.block, across);
    cluster->panel_rooms = ts_host_memory(plan, members, sizeof(PanelRooms));
    for (int64_t member = 0; member < members; member++) {
        ts_task *task = ts_team_task(team, member);
        ts_barrier_join(cluster->barrier, task);
        for (int i = 0; i < PANEL_ROOMS; i++)
            cluster->panel_rooms[member].buffers[i] = ts_local_new_of(
                plan, task, own.rooms[i].name, own.rooms[i].type, own.rooms[i].numbers);
    }
}

static void plan_cluster(ts_plan *plan, const Steps *steps, int64_t index, int64_t clusters) {
    Cluster *cluster = ts_host_memory(plan, 1, sizeof *cluster);
    *cluster = (Cluster){steps->barrier, .step_count = steps->count};
    ClusterStep *contexts = ts_host_memory(plan, steps->count, sizeof *contexts);
    ts_strip_loop *loops = ts_host_memory(plan, steps->count, sizeof *loops);
    for (int i = 0; i < steps->count; i++) {
        contexts[i] = (ClusterStep){&steps->steps[i], cluster};
        loops[i] = loop_of(steps, &contexts[i]);
        loops[i].strips = (ts_span){index, ts_share(steps->steps[i].strips, clusters, index).count};
        loops[i].stride = clusters;
    }
    ts_team_def def = {loops, steps->count, index, steps->sizes.buffers, take_steps};
    int64_t members = ts_machine_of(plan)->pes_per_cluster;
    add_rooms(plan, steps, cluster, ts_team_new(plan, def, members, "worker_%" PRId64, index));
}

void steps_plan(ts_plan *plan, const StepsDef *def, StepSizes sizes) {
    StepsDef *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = *def;
    ts_choose(plan, "mapping.chunk", sizes.chunk);
    ts_choose(plan, "mapping.buffers", sizes.buffers);
    Steps steps = {kept, sizes, {.whole = def->result}, .barrier = ts_barrier_new(plan, "step")};
    steps.rest.whole.buffer = ts_global_new_of(plan, "rest", ts_buffer_type(def->result.buffer),
                                               ts_buffer_words(def->result.buffer));
    list_steps(plan, &steps);
    int64_t clusters = ts_smaller(ts_machine_of(plan)->clusters, steps.most_strips);
    for (int64_t i = 0; i < clusters; i++)
        plan_cluster(plan, &steps, i, clusters);
    ts_decline_fusion(plan,
                      "it shares each matrix among the PEs, by panels of %" PRId64
                      " (set mapping.block to %" PRId64 " for whole matrices)",
                      sizes.block, def->n);
}
