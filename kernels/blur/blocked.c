// The data-parallel blur. Each cluster has a band of rows, which its first PE moves chunk by chunk;
// each PE computes a strip of the chunk's columns. The schedules differ in the temporary:
//
//   two-pass   image > across > W x (H + 2), in the scratchpads if it fits, else DDR > down > out
//   chunked    image > across > W x (chunk + 2), in each scratchpad > down > out
#include "kernels/blur/blur.h"

#include <inttypes.h>

typedef struct {
    Blur blur;
    bool is_chunked, is_resident;  // resident: the two-pass temporary is in the scratchpads
    int64_t chunk, panel, buffers; // a step's rows and columns
    int64_t teams, team_size;
    ts_barrier *everyone;
} Layout;

typedef struct Team {
    const Layout *layout;
    ts_span rows;
    ts_buffer *in[2], *out[2], *temporary;
    ts_barrier *barrier;
    const struct Team *below;
} Team;

typedef struct {
    const Team *team;
    int64_t member;
} Worker;

// A buffer that is NULL stands for the team's part of a resident temporary.
typedef struct {
    ts_buffer *from, *to;
    int64_t rows, extra_rows, extra_columns; // a step reads this many more than it writes
} Pass;

typedef struct {
    ts_span rows, columns; // within the band
    int64_t slot;
} Step;

static Step step_at(const Layout *layout, const Pass *pass, int64_t index) {
    int64_t panels = ts_divide_up(layout->blur.width, layout->panel);
    return (Step){ts_piece(pass->rows, layout->chunk, index / panels),
                  ts_piece(layout->blur.width, layout->panel, index % panels),
                  index % layout->buffers};
}

static ts_dma get(ts_task *task, const Team *team, const Pass *pass, Step step) {
    int64_t rows = step.rows.count + pass->extra_rows,
            words = step.columns.count + pass->extra_columns;
    int64_t pitch = team->layout->blur.width + pass->extra_columns;
    int64_t first = (team->rows.first + step.rows.first) * pitch + step.columns.first;
    return ts_dma_start(task, ts_range(team->in[step.slot], 0, rows * words),
                        ts_matrix(pass->from, first, rows, words, pitch));
}

static ts_dma put(ts_task *task, const Team *team, const Pass *pass, Step step) {
    int64_t pitch = team->layout->blur.width;
    int64_t first = (team->rows.first + step.rows.first) * pitch + step.columns.first;
    return ts_dma_start(task,
                        ts_matrix(pass->to, first, step.rows.count, step.columns.count, pitch),
                        ts_range(team->out[step.slot], 0, step.rows.count * step.columns.count));
}

// The mean of each word and the two that are `apart` and twice that further on.
static void mean_of_three(ts_task *task, ts_view to, ts_view from, int64_t apart) {
    ts_word sum, third = ts_constant(task, 1.0F / 3);
    ts_step steps[] = {
        TS_STEP(TS_ADD, ts_reg(&sum), ts_in(from), ts_in(ts_shifted(from, apart))),
        TS_STEP(TS_ADD, ts_reg(&sum), ts_reg(&sum), ts_in(ts_shifted(from, 2 * apart))),
        TS_STEP(TS_MUL, ts_in(to), ts_reg(&sum), ts_each(third)),
    };
    ts_stream(task, to.count[0] * to.count[1], steps, TS_COUNT(steps));
}

static void compute(ts_task *task, const Worker *worker, const Pass *pass, Step step) {
    const Team *team = worker->team;
    int64_t rows = step.rows.count, columns = step.columns.count, width = team->layout->blur.width;
    ts_span strip = ts_share(columns, team->layout->team_size, worker->member);
    int64_t corner = step.rows.first * width + step.columns.first + strip.first;
    ts_view resident = ts_matrix(team->temporary, corner, rows, strip.count, width);
    ts_view from = !pass->from ? resident
                               : ts_matrix(team->in[step.slot], strip.first, rows, strip.count,
                                           columns + pass->extra_columns);
    ts_view to = !pass->to
                     ? resident
                     : ts_matrix(team->out[step.slot], strip.first, rows, strip.count, columns);
    if (team->layout->is_chunked) {
        from.count[1] += BLUR_BORDER;
        mean_of_three(task,
                      ts_matrix(team->temporary, strip.first, from.count[1], strip.count, columns),
                      from, 1);
        from = ts_matrix(team->temporary, strip.first, rows, strip.count, columns);
    }
    mean_of_three(task, to, from, pass->extra_rows ? from.stride[1] : 1);
}

static void run_pass(ts_task *task, const Worker *worker, Pass pass) {
    const Team *team = worker->team;
    const Layout *layout = team->layout;
    int64_t steps =
        ts_divide_up(pass.rows, layout->chunk) * ts_divide_up(layout->blur.width, layout->panel);
    bool fetches = worker->member == 0 && pass.from, stores = worker->member == 0 && pass.to;
    ts_dma gets[2] = {{0}}, puts[2] = {{0}};
    for (int64_t index = 0, fetched = 0; index < steps; index++) {
        for (; fetches && fetched < ts_smaller(index + layout->buffers, steps); fetched++)
            gets[fetched % layout->buffers] =
                get(task, team, &pass, step_at(layout, &pass, fetched));
        Step step = step_at(layout, &pass, index);
        ts_dma_wait(task, gets[step.slot]);
        ts_dma_wait(task, puts[step.slot]);
        ts_barrier_wait(task, team->barrier);
        compute(task, worker, &pass, step);
        ts_barrier_wait(task, team->barrier);
        if (stores)
            puts[step.slot] = put(task, team, &pass, step);
    }
    ts_dma_fence(task);
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    const Team *team = worker->team;
    const Layout *layout = team->layout;
    const Blur *blur = &layout->blur;
    int64_t rows = team->rows.count, border_words = BLUR_BORDER * blur->width;
    if (layout->is_chunked) {
        run_pass(task, worker, (Pass){blur->image, blur->blurred, rows, BLUR_BORDER, BLUR_BORDER});
        return;
    }
    ts_buffer *between = layout->is_resident ? NULL : team->temporary;
    run_pass(task, worker,
             (Pass){blur->image, between, rows + (team->below ? 0 : BLUR_BORDER), 0, BLUR_BORDER});
    ts_barrier_wait(task, layout->everyone);
    if (layout->is_resident && team->below && worker->member == 0)
        ts_dma_wait(task,
                    ts_dma_start(task, ts_range(team->temporary, rows * blur->width, border_words),
                                 ts_range(team->below->temporary, 0, border_words)));
    run_pass(task, worker, (Pass){between, blur->blurred, rows, BLUR_BORDER, 0});
}

static int64_t band_rows(const Layout *layout) {
    return ts_divide_up(layout->blur.height, layout->teams);
}

static int64_t temporary_words(const Layout *layout) {
    return layout->is_chunked    ? (layout->chunk + BLUR_BORDER) * layout->panel
           : layout->is_resident ? (band_rows(layout) + BLUR_BORDER) * layout->blur.width
                                 : 0;
}

static int64_t in_words(const Layout *layout) {
    return (layout->chunk + BLUR_BORDER) * (layout->panel + BLUR_BORDER);
}

static bool fits(const Layout *layout, const ts_machine *machine) {
    enum { ALIGNMENT_WORDS = 128 };
    return layout->buffers * (in_words(layout) + layout->chunk * layout->panel) +
               temporary_words(layout) + ALIGNMENT_WORDS <=
           machine->scratchpad_words;
}

// Rows are cut into panels only where even a few whole ones would not fit.
static void size_steps(ts_plan *plan, Layout *layout) {
    enum { FEW_ROWS = 4, MANY_ROWS = 32 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t band = band_rows(layout);
    layout->chunk = ts_smaller(FEW_ROWS, band);
    layout->panel = layout->blur.width;
    layout->is_resident = !layout->is_chunked;
    layout->is_resident &= fits(layout, machine);
    while (layout->panel > 1 && !fits(layout, machine))
        layout->panel = ts_divide_up(layout->panel, 2);
    layout->chunk = ts_smaller(MANY_ROWS, band);
    while (layout->chunk > 1 && !fits(layout, machine))
        layout->chunk--;
    int64_t even = ts_divide_up(band, ts_divide_up(band, layout->chunk));
    layout->chunk = ts_smaller(ts_choose(plan, "mapping.chunk", even), band);
    layout->is_resident &= fits(layout, machine);
}

static void plan_team(ts_plan *plan, Team *team, int64_t cluster) {
    const Layout *layout = team->layout;
    Worker *workers = ts_host_memory(plan, layout->team_size, sizeof *workers);
    team->barrier = ts_barrier_new(plan, "chunk");
    ts_task *task = NULL;
    for (int64_t i = 0; i < layout->team_size; i++) {
        workers[i] = (Worker){team, i};
        task = ts_task_new(plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(cluster)},
                           "worker_%" PRId64 "_%" PRId64, cluster, i);
        ts_barrier_join(team->barrier, task);
        ts_barrier_join(layout->everyone, task);
    }
    for (int64_t slot = 0; slot < layout->buffers; slot++) {
        team->in[slot] = ts_local_new(plan, task, "rows in", in_words(layout));
        team->out[slot] = ts_local_new(plan, task, "rows out", layout->chunk * layout->panel);
    }
    if (!team->temporary)
        team->temporary = ts_local_new(plan, task, "temporary", temporary_words(layout));
}

void blur_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Layout *layout = ts_host_memory(plan, 1, sizeof *layout);
    Blur blur = blur_of(plan);
    *layout = (Layout){
        blur,
        .is_chunked = ts_integer(plan, "mapping.schedule"),
        .buffers = ts_integer(plan, "mapping.buffers"),
        // Each band holds the border of the one above it.
        .teams = ts_smaller(machine->clusters, ts_larger(blur.height / BLUR_BORDER, 1)),
        .team_size = ts_smaller(machine->pes_per_cluster, ts_divide_up(blur.width, 8)),
        .everyone = ts_barrier_new(plan, "pass"),
    };
    size_steps(plan, layout);
    int64_t whole_words = blur.width * (blur.height + BLUR_BORDER), chunks = 0;
    ts_buffer *in_ddr =
        temporary_words(layout) ? NULL : ts_global_new(plan, "temporary", whole_words);
    Team *teams = ts_host_memory(plan, layout->teams, sizeof *teams);
    for (int64_t i = 0; i < layout->teams; i++) {
        teams[i] = (Team){layout, ts_share(blur.height, layout->teams, i), .temporary = in_ddr,
                          .below = i + 1 < layout->teams ? &teams[i + 1] : NULL};
        plan_team(plan, &teams[i], i);
        chunks += layout->is_chunked ? ts_divide_up(teams[i].rows.count, layout->chunk) : i == 0;
    }
    ts_metric(plan, "working_set_bytes",
              4.0 * (double)(layout->is_chunked ? temporary_words(layout) : whole_words));
    ts_metric(plan, "repeated_operations",
              (double)((chunks - 1) * BLUR_BORDER * blur.width * BLUR_MEAN_OPERATIONS));
}
