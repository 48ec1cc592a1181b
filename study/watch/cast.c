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

// Stages are launched while the run goes on.
static void add_newcomers(Cast *cast) {
    const Run *run = cast->run;
    g_ptr_array_set_size(cast->actors, (gint)run->engine->tasks->len);
    for (guint i = 0; i < run->stages->len; i++) {
        const Stage *stage = run_stage_at(run, i);
        for (guint j = 0; stage->plan->chip && j < stage->plan->tasks->len; j++) {
            const ts_task *task = stage->plan->tasks->pdata[j];
            if (!task->core.engine || cast->actors->pdata[task->core.id])
                continue;
            Actor actor = {task->core.name, stage->name, graph_role_name(task->def.role),
                           task->cluster * (int)run->machine->pes_per_cluster + task->pe};
            cast->actors->pdata[task->core.id] = g_memdup2(&actor, sizeof actor);
        }
    }
}

const Actor *cast_actor(Cast *cast, const Task *task) {
    if ((guint)task->id >= cast->actors->len)
        add_newcomers(cast);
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
    const char *work =
        node_get(run->experiment, "stages") ? "pipeline" : run_stage_at(run, 0)->name;
    g_autofree char *title = g_strdup_printf("%s on %s", work, run->machine->name);
    return g_intern_string(title);
}
