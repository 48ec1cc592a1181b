#include "study/tune/twins.h"

#include "study/experiment/fused_report.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    int64_t point;
    char *shape;
    double cost; // NaN until it is observed
} Member;

struct Twins {
    const Grid *grid;
    GArray *members;
    // A bit for each axis along which a step that kept the shape has kept the cost; has changed it.
    uint32_t inert, live;
};

static void member_clear(void *member) {
    g_free(((Member *)member)->shape);
}

Twins *twins_new(const Grid *grid) {
    Twins *twins = g_new(Twins, 1);
    *twins = (Twins){grid, .members = g_array_new(false, false, sizeof(Member))};
    g_array_set_clear_func(twins->members, member_clear);
    return twins;
}

void twins_free(Twins *twins) {
    g_array_unref(twins->members);
    g_free(twins);
}

static char *shape_of(const Run *plans) {
    g_autoptr(json_t) machine = settings_to_json(plans->machine->settings, NULL);
    g_autofree char *keys = json_dumps(machine, JSON_COMPACT);
    g_autoptr(GString) text = g_string_new(keys);
    for (guint i = 0; i < plans->stages->len; i++) {
        const Stage *stage = run_stage_at(plans, i);
        const ts_plan *plan = stage->plan;
        g_string_append_printf(text, "\n%s %d %u %u", plan->style, stage->handover,
                               plan->tasks->len, plan->channels->len);
        for (guint j = 0; j < plan->buffers->len; j++) {
            const ts_buffer *buffer = plan->buffers->pdata[j];
            g_string_append_printf(text, " %" PRId64 "@%d", buffer->bytes, buffer->at.cluster);
        }
    }
    g_autoptr(json_t) fused = fused_to_json(plans->pipeline);
    g_autofree char *strips = json_dumps(fused, JSON_COMPACT);
    g_string_append(text, strips);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, -1);
}

void twins_add(Twins *twins, int64_t point, const Run *plans) {
    Member member = {point, shape_of(plans), NAN};
    g_array_append_val(twins->members, member);
}

static Member *member_at(const Twins *twins, guint index) {
    return &g_array_index(twins->members, Member, index);
}

static Member *member_of(const Twins *twins, int64_t point) {
    guint index = twins->members->len - 1;
    while (member_at(twins, index)->point != point)
        index--;
    return member_at(twins, index);
}

// The axes along which they differ; 0 unless the other has the same shape and has been observed.
static uint32_t axes_between(const Twins *twins, const Member *member, const Member *other) {
    uint32_t axes = 0;
    if (isnan(other->cost) || !g_str_equal(member->shape, other->shape))
        return 0;
    for (int axis = 0; axis < twins->grid->rank; axis++)
        if (grid_digit(twins->grid, member->point, axis) !=
            grid_digit(twins->grid, other->point, axis))
            axes |= 1U << axis;
    return axes;
}

void twins_observe(Twins *twins, int64_t point, double cost) {
    Member *member = member_of(twins, point);
    for (guint i = 0; isfinite(cost) && i < twins->members->len; i++) {
        uint32_t axes = axes_between(twins, member, member_at(twins, i));
        if (cost == member_at(twins, i)->cost)
            twins->inert |= axes;
        else if (!(axes & (axes - 1)) || !(axes & (~twins->inert | twins->live)))
            twins->live |= axes;
    }
    member->cost = isfinite(cost) ? cost : NAN;
}

double twins_cost(const Twins *twins, int64_t point) {
    const Member *member = member_of(twins, point);
    for (guint i = 0; i < twins->members->len; i++) {
        uint32_t axes = axes_between(twins, member, member_at(twins, i));
        if (axes && !(axes & (~twins->inert | twins->live)))
            return member_at(twins, i)->cost;
    }
    return NAN;
}
