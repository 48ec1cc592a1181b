#include "study/watch/cast.h"

#include "models/plan/graph.h"

#include <string.h>

struct Cast {
    const Run *run;
    GPtrArray *actors; // by the task's id
};

Cast *cast_new(const Run *run) {
    Cast *cast = g_new(Cast, 1);
    *cast = (Cast){run, g_ptr_array_new_with_free_func(g_free)};
    return cast;
}

void cast_free(Cast *cast) {
    g_ptr_array_unref(cast->actors);
    g_free(cast);
}

static const char *stage_of(const Run *run, const ts_plan *plan) {
    for (guint i = 0; i < run->stages->len; i++)
        if (run_stage_at(run, i)->plan == plan)
            return run_stage_at(run, i)->name;
    // Several frames may have gone by since the task was launched.
    guint index = 0;
    while (!g_ptr_array_find(run_stage_at(run, index)->past_plans, plan, NULL))
        index++;
    return run_stage_at(run, index)->name;
}

int cast_tile(const ts_task *task) {
    return task->cluster * (int)task->machine->pes_per_cluster + task->pe;
}

int cast_tile_count(const Machine *machine) {
    return (int)(machine->clusters * machine->pes_per_cluster + edge_port_count(&machine->noc));
}

const Actor *cast_actor(Cast *cast, const Task *task) {
    while (cast->actors->len <= (guint)task->id) {
        const ts_task *next = run_task_at(cast->run, cast->actors->len);
        Actor actor = {next->core.name, stage_of(cast->run, next->plan),
                       graph_role_name(next->def.role), cast_tile(next)};
        g_ptr_array_add(cast->actors, g_memdup2(&actor, sizeof actor));
    }
    return cast->actors->pdata[task->id];
}

PartKind cast_part_kind(const Resource *resource) {
    static const char *const kinds[] = {
        [PART_LINK] = "link", [PART_DDR] = "ddr", [PART_DMA] = "dma", [PART_BANK] = "bank"};
    for (PartKind kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        if (strcmp(kinds[kind], resource->kind) == 0)
            return kind;
    return PART_OTHER;
}

const char *cast_title(const Run *run) {
    const char *work = run->pipeline->is_listed ? "pipeline" : run_stage_at(run, 0)->name;
    g_autofree char *title = g_strdup_printf("%s on %s", work, run->machine->name);
    return g_intern_string(title);
}
