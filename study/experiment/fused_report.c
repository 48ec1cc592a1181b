#include "study/experiment/fused_report.h"

#include "study/experiment/figures_json.h"

#include <math.h>

LoopFigures fused_loop_figures(const StripTable *table, int loop) {
    const FusedLoop *own = &table->loops[loop];
    LoopFigures figures = {.strips = loop_strip_count(table, own)};
    for (int place = own->first; place < own->end; place++)
        figures.stages |= stage_bit(table->chain.stages[place].stage);
    for (int64_t strip = 0; strip < figures.strips; strip++) {
        ts_region region = strip_part(table, own->end - 1, strip)->owned;
        if (region_elements(region) > figures.rows * figures.columns) {
            figures.rows = region.rows.count;
            figures.columns = region.columns.count;
        }
    }
    return figures;
}

// The useful operations of the elements that strips compute again, in one frame. It is NaN if a
// kernel that has such elements does not count its operations.
static double repeated_operations(const StripTable *table) {
    double operations = 0;
    for (int place = 0; place < table->chain.count; place++) {
        int64_t all = region_elements(region_of_all(chain_output(&table->chain, place)));
        int64_t useful = table->chain.stages[place].stage->plan->useful_operations, again = -all;
        for (int64_t strip = 0; strip < table->strips[place]->len; strip++)
            again += region_elements(strip_part(table, place, strip)->computed);
        if (again > 0 && !table->chain.stages[place].converted)
            operations += useful < 0 ? NAN : (double)useful * (double)again / (double)all;
    }
    return round(operations);
}

static json_t *loop_to_json(const Pipeline *pipeline, LoopFigures loop) {
    return OBJECT(
        {"stages", pipeline_names_to_json(pipeline, loop.stages)},
        {"strip", json_integer(loop.rows * loop.columns)}, {"strip_rows", json_integer(loop.rows)},
        {"strip_columns", json_integer(loop.columns)}, {"strips", json_integer(loop.strips)});
}

// Its own strips are those of its last loop.
static json_t *group_to_json(const Pipeline *pipeline, const Group *group) {
    const StripTable *table = group->strips;
    json_t *loops = json_array();
    for (int i = 0; i < table->loop_count; i++)
        json_array_append_new(loops, loop_to_json(pipeline, fused_loop_figures(table, i)));
    LoopFigures last = fused_loop_figures(table, table->loop_count - 1);
    last.stages = group->members;
    json_t *entry = loop_to_json(pipeline, last);
    double repeated = repeated_operations(table) * (double)pipeline->frames;
    json_object_update_new(entry,
                           OBJECT({"cycles", json_integer(group->busy_cycles)},
                                  {"repeated_operations", number_to_json(repeated)},
                                  {"rounds", json_integer(table->round_count)}, {"loops", loops}));
    return entry;
}

json_t *fused_to_json(const Pipeline *pipeline) {
    json_t *list = json_array();
    for (guint i = 0; i < pipeline->groups->len; i++)
        if (group_is_fused(pipeline_group(pipeline, i)))
            json_array_append_new(list, group_to_json(pipeline, pipeline_group(pipeline, i)));
    return list;
}
