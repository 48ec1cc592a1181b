// Plans strip loops: their tasks, and rooms for the largest of their strips.
#include "kernels/common/team.h"

#include "kernels/common/strip_walk.h"
#include "models/include/driver.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 100 };

// What one input or the output needs, over all of a team's loops.
typedef struct {
    const char *name; // NULL if it needs no room
    ts_number_type type;
    int64_t numbers;
} RoomSize;

static void make_room_for(RoomSize *size, const char *name, ts_patch whole, ts_region region,
                          int64_t pitch) {
    size->name = name ? name : "strip";
    size->type = ts_buffer_type(whole.buffer);
    size->numbers = ts_larger(size->numbers, strip_room_numbers(whole, region, pitch));
}

static void measure(const ts_strip_loop *loop, RoomSize inputs[TS_MAX_STRIP_INPUTS],
                    RoomSize *output, RoomSize *sums) {
    const ts_strip_output *result = &loop->output;
    for (StripWalk walk = strip_walk_of(loop); strip_walk_next(&walk);) {
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
            const ts_strip_input *input = &loop->inputs[i];
            if (input->whole.buffer)
                make_room_for(&inputs[i], input->name, input->whole,
                              strip_needs(input, &walk.piece), input->pitch);
        }
        if (result->whole.buffer && result->room != TS_INPUT_ROOM)
            make_room_for(output, result->name, result->whole, walk.piece.region, 0);
        if (!walk.piece.is_last && strip_has_sum_room(loop)) {
            make_room_for(sums, "sums", result->whole, walk.piece.region, 0);
            sums->type = loop->sum_type;
        }
    }
}

static ts_buffer *room_new(ts_plan *plan, const ts_team *team, RoomSize size) {
    if (!size.name)
        return NULL;
    return ts_local_new_of(plan, team->tasks[0], size.name, size.type, size.numbers);
}

static TeamRooms rooms_new(ts_plan *plan, const ts_team *team, const ts_strip_loop *loops,
                           int count) {
    RoomSize inputs[TS_MAX_STRIP_INPUTS] = {{0}}, output = {0}, sums = {0};
    bool exchanges_rooms = false;
    for (int i = 0; i < count; i++) {
        measure(&loops[i], inputs, &output, &sums);
        exchanges_rooms |= loops[i].output.room == TS_EITHER_ROOM;
    }
    if (exchanges_rooms)
        inputs[0].numbers = output.numbers = ts_larger(inputs[0].numbers, output.numbers);
    TeamRooms rooms = {0};
    for (int64_t slot = 0; slot < team->def.buffers; slot++) {
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            rooms.inputs[i][slot] = room_new(plan, team, inputs[i]);
        rooms.outputs[slot] = room_new(plan, team, output);
    }
    rooms.sums = room_new(plan, team, sums);
    return rooms;
}

// `seen` is the first patch that had a buffer.
static bool keeps_type(ts_patch *seen, ts_patch patch) {
    if (!seen->buffer)
        *seen = patch;
    return !patch.buffer || ts_buffer_type(patch.buffer) == ts_buffer_type(seen->buffer);
}

// How many of these loops, from the first on, can share their rooms.
static int count_sharers(const ts_strip_loop *loops, int count) {
    ts_strip_loop seen = loops[0];
    for (int next = 1; next < count; next++) {
        const ts_strip_loop *loop = &loops[next];
        bool agrees =
            loop->sum_type == seen.sum_type && keeps_type(&seen.output.whole, loop->output.whole);
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            agrees &= keeps_type(&seen.inputs[i].whole, loop->inputs[i].whole);
        if (!agrees)
            return next;
    }
    return count;
}

void team_add_scratch(ts_plan *plan, ts_task *owner, const ts_strip_loop *loop,
                      ts_buffer **scratch) {
    int64_t rows = 0, columns = 0;
    for (StripWalk walk = strip_walk_of(loop); strip_walk_next(&walk);) {
        rows = ts_larger(rows, walk.piece.region.rows.count);
        columns = ts_larger(columns, walk.piece.region.columns.count);
    }
    for (int i = 0; i < TS_MAX_STRIP_SCRATCH; i++) {
        const ts_strip_scratch *room = &loop->scratch[i];
        if (room->numbers)
            scratch[i] = ts_local_new_of(plan, owner, room->name ? room->name : "scratch",
                                         room->type, room->numbers(loop->context, rows, columns));
    }
}

static void add_rooms(ts_plan *plan, ts_team *team) {
    const ts_team_def *def = &team->def;
    team->rooms = ts_host_memory(plan, def->loop_count, sizeof *team->rooms);
    for (int first = 0, sharers; first < def->loop_count; first += sharers) {
        sharers = count_sharers(&def->loops[first], def->loop_count - first);
        TeamRooms shared = rooms_new(plan, team, &def->loops[first], sharers);
        for (int i = first; i < first + sharers; i++)
            team->rooms[i] = shared;
    }
    for (int i = 0; i < def->loop_count; i++)
        team_add_scratch(plan, team->tasks[0], &def->loops[i], team->rooms[i].scratch);
}

void team_expect_sound(ts_plan *plan, const ts_strip_loop *loop) {
    if (!loop->compute)
        ts_refuse(plan, NULL, "a strip loop needs a function to compute a strip");
    if (!loop->region && (loop->height < 1 || loop->width < 1))
        ts_refuse(plan, NULL,
                  "a strip loop needs a height and a width, or a function for its regions");
    if (loop->output.room != TS_OWN_ROOM && !loop->inputs[0].whole.buffer)
        ts_refuse(plan, NULL,
                  "a strip loop's output is to have the first input's room, but it has no input");
}

static void run_member(ts_task *task, const void *arguments) {
    const ts_member *member = arguments;
    const ts_team_def *def = &member->team->def;
    if (def->run)
        def->run(task, member);
    else
        for (int loop = 0; loop < def->loop_count; loop++)
            ts_run_strips(task, member, loop);
}

static ts_team *team_new(ts_plan *plan, ts_team_def def, int64_t size, const char *name,
                         bool numbers_tasks) {
    if (size < 1 || def.buffers < 1 || def.buffers > TEAM_MAX_BUFFERS)
        ts_refuse(plan, NULL, "team %s needs at least one PE, and 1 or 2 buffers", name);
    def.loop_count = (int)ts_larger(def.loop_count, 1);
    for (int i = 0; i < def.loop_count; i++)
        team_expect_sound(plan, &def.loops[i]);
    ts_strip_loop *loops = ts_host_memory(plan, def.loop_count, sizeof *loops);
    def.loops = memcpy(loops, def.loops, (size_t)def.loop_count * sizeof *loops);

    ts_team *team = ts_host_memory(plan, 1, sizeof *team);
    *team = (ts_team){def, size, ts_host_memory(plan, size, sizeof(ts_task *)),
                      .barrier = size > 1 ? ts_barrier_new(plan, "strip") : NULL};
    ts_member *members = ts_host_memory(plan, size, sizeof *members);
    for (int64_t i = 0; i < size; i++) {
        members[i] = (ts_member){team, i, loops->context};
        ts_task_def task = {run_member, &members[i], .place = ts_in_cluster(def.cluster)};
        team->tasks[i] = numbers_tasks ? ts_task_new(plan, task, "%s_%" PRId64, name, i)
                                       : ts_task_new(plan, task, "%s", name);
        if (team->barrier)
            ts_barrier_join(team->barrier, team->tasks[i]);
    }
    add_rooms(plan, team);
    ts_record_team(plan, team);
    return team;
}

ts_team *ts_team_new(ts_plan *plan, ts_team_def def, int64_t size, const char *name_format, ...) {
    char name[NAME_BYTES];
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    return team_new(plan, def, size, name, true);
}

ts_team *ts_lone_pe_new(ts_plan *plan, ts_team_def def, const char *name_format, ...) {
    char name[NAME_BYTES];
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    return team_new(plan, def, 1, name, false);
}

ts_task *ts_team_task(const ts_team *team, int64_t member) {
    return member >= 0 && member < team->size ? team->tasks[member] : NULL;
}
