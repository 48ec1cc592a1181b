#include "study/partition/schedule.h"

#include <string.h>

typedef struct {
    int64_t schedule; // the one in which it holds
    int cycle;
} Arrival;

struct Scheduler {
    const Program *program;
    const Target *target;
    int *heights,
        *orders;    // for each operation; each region's part of `orders` is its priority list
    uint64_t *busy; // a row of bits for each unit of each cluster, and then one for the bus
    int row_words;
    Arrival *arrivals; // of each value in each cluster
    int64_t serial, work;
    RegionSchedule schedule;
    // Of the schedule that is being made:
    const CodeRegion *region;
    const ClusterId *clusters;
};

// Takes the first free cycle from `earliest` on.
static int book(Scheduler *scheduler, int row, int earliest) {
    uint64_t *words = scheduler->busy + row * scheduler->row_words;
    int word = earliest / 64;
    uint64_t free = ~words[word] & (UINT64_MAX << earliest % 64);
    while (!free)
        free = ~words[++word];
    words[word] |= free & -free;
    return 64 * word + __builtin_ctzll(free);
}

// When the value is in the cluster, moving it there if need be.
static inline int bring(Scheduler *scheduler, int value, int cluster) {
    RegionSchedule *schedule = &scheduler->schedule;
    int local = value - scheduler->region->first, made = 0;
    if (local >= 0)
        made = schedule->starts[local] +
               opcode_cost(scheduler->program->operations[value].opcode).cycles;
    if (scheduler->clusters[value] == cluster)
        return made;
    Arrival *arrival = &scheduler->arrivals[value * scheduler->target->clusters + cluster];
    if (arrival->schedule != scheduler->serial) {
        int start = book(scheduler, scheduler->target->clusters * ON_NO_UNIT, made);
        *arrival = (Arrival){scheduler->serial, start + scheduler->target->move_cycles};
        schedule->moves[schedule->move_count++] = (Move){value, cluster, start};
        schedule->cycles = MAX(schedule->cycles, MAX(arrival->cycle, start + 1));
    }
    return arrival->cycle;
}

static inline void issue(Scheduler *scheduler, int index, int earliest) {
    const Operation *operation = &scheduler->program->operations[index];
    RegionSchedule *schedule = &scheduler->schedule;
    int cluster = scheduler->clusters[index], first = scheduler->region->first;
    for (int i = 0; i < operation->inputs.count; i++) {
        int input = operation->inputs.items[i];
        int ready = is_moved_before_use(scheduler->program, input, index)
                        ? bring(scheduler, input, cluster)
                        : 0;
        earliest = MAX(earliest, ready);
    }
    for (int i = 0; i < operation->after.count; i++)
        earliest = MAX(earliest, schedule->starts[operation->after.items[i] - first] + 1);
    OpcodeCost cost = opcode_cost(operation->opcode);
    int start = cost.unit == ON_NO_UNIT
                    ? earliest
                    : book(scheduler, cluster * ON_NO_UNIT + (int)cost.unit, earliest);
    schedule->starts[index - first] = start;
    schedule->finish_sum += start + cost.cycles;
    schedule->cycles = MAX(schedule->cycles, start + cost.cycles);
}

// To the regions that are run more often, and to this one's next run. Users are in order.
static void send_on(Scheduler *scheduler, int index) {
    const Indices *users = &scheduler->program->operations[index].users;
    int end = scheduler->region->first + scheduler->region->size;
    for (int i = 0; i < users->count && users->items[i] < end; i++)
        if (scheduler->clusters[users->items[i]] != scheduler->clusters[index] &&
            !is_moved_before_use(scheduler->program, index, users->items[i]))
            bring(scheduler, index, scheduler->clusters[users->items[i]]);
}

static const RegionSchedule *schedule_in_order(Scheduler *scheduler, int region,
                                               const ClusterId *clusters, const int *order) {
    RegionSchedule *schedule = &scheduler->schedule;
    for (int row = 0; row <= scheduler->target->clusters * ON_NO_UNIT; row++)
        for (int word = 0; word <= schedule->cycles / 64; word++)
            scheduler->busy[row * scheduler->row_words + word] = 0;
    schedule->cycles = schedule->move_count = 0;
    schedule->finish_sum = 0;
    scheduler->region = &scheduler->program->regions[region];
    scheduler->clusters = clusters;
    scheduler->serial++;
    scheduler->work += scheduler->region->size;
    int size = scheduler->region->size, last = scheduler->region->first + size - 1;
    bool has_branch = scheduler->program->operations[last].opcode == OPCODE_BRANCH;
    for (int i = 0; i < size - has_branch; i++)
        issue(scheduler, order[i], 0);
    for (int i = scheduler->region->first; i <= last - has_branch; i++)
        send_on(scheduler, i);
    if (has_branch)
        issue(scheduler, last, MAX(schedule->cycles - 1, 0));
    return schedule;
}

static int compare_heights(const void *left, const void *right, void *heights) {
    int a = *(const int *)left, b = *(const int *)right;
    int difference = ((int *)heights)[b] - ((int *)heights)[a];
    return difference ? difference : a - b;
}

// The longest path first, which also puts every operation after its inputs. With `clusters`, paths
// include their moves.
static void prioritise(const Scheduler *scheduler, int index, const ClusterId *clusters,
                       int *heights, int *order) {
    const Program *program = scheduler->program;
    const CodeRegion *region = &program->regions[index];
    memset(heights, 0, (size_t)region->size * sizeof *heights);
    for (int i = region->size - 1; i >= 0; i--) {
        int at = region->first + i, rest = 0;
        const Operation *operation = &program->operations[at];
        for (int k = 0; k < operation->users.count; k++) {
            int user = operation->users.items[k];
            if (program->operations[user].region > index)
                break;
            int path = is_moved_before_use(program, at, user) ? heights[user - region->first] : 0;
            if (clusters && clusters[user] != clusters[at])
                path += scheduler->target->move_cycles;
            rest = MAX(rest, path);
        }
        heights[i] = MAX(heights[i], rest + opcode_cost(operation->opcode).cycles);
        for (int k = 0; k < operation->after.count; k++) {
            int *earlier = &heights[operation->after.items[k] - region->first];
            *earlier = MAX(*earlier, heights[i] + 1);
        }
        order[i] = i;
    }
    bool has_branch = program->operations[region->first + region->size - 1].opcode == OPCODE_BRANCH;
    qsort_r(order, (size_t)(region->size - has_branch), sizeof *order, compare_heights, heights);
    for (int i = 0; i < region->size; i++)
        order[i] += region->first;
}

const RegionSchedule *schedule_estimate(Scheduler *scheduler, int region,
                                        const ClusterId *clusters) {
    return schedule_in_order(scheduler, region, clusters,
                             scheduler->orders + scheduler->program->regions[region].first);
}

const RegionSchedule *schedule_region(Scheduler *scheduler, int region, const ClusterId *clusters) {
    int heights[MOST_REGION_OPERATIONS], order[MOST_REGION_OPERATIONS];
    const RegionSchedule *schedule = schedule_estimate(scheduler, region, clusters);
    int estimate = schedule->cycles;
    if (schedule->move_count == 0)
        return schedule;
    prioritise(scheduler, region, clusters, heights, order);
    return schedule_in_order(scheduler, region, clusters, order)->cycles <= estimate
               ? schedule
               : schedule_estimate(scheduler, region, clusters);
}

Scheduler *scheduler_new(const Program *program, const Target *target) {
    Scheduler *scheduler = g_new0(Scheduler, 1);
    size_t operations = (size_t)program->operation_count;
    scheduler->program = program;
    scheduler->target = target;
    scheduler->heights = g_new(int, operations);
    scheduler->orders = g_new(int, operations);
    scheduler->arrivals = g_new0(Arrival, operations * (size_t)target->clusters);
    int most_moves = 0, most_cycles = 0; // if nothing overlapped
    for (int i = 0; i < program->region_count; i++) {
        const CodeRegion *region = &program->regions[i];
        int moves = 0, cycles = target->move_cycles;
        for (int at = region->first; at < region->first + region->size; at++) {
            moves += program->operations[at].inputs.count + target->clusters;
            cycles += opcode_cost(program->operations[at].opcode).cycles + target->move_cycles;
        }
        most_moves = MAX(most_moves, moves);
        most_cycles = MAX(most_cycles, cycles + moves);
        prioritise(scheduler, i, NULL, scheduler->heights + region->first,
                   scheduler->orders + region->first);
    }
    scheduler->schedule.moves = g_new(Move, (size_t)most_moves);
    scheduler->row_words = most_cycles / 64 + 2;
    scheduler->busy =
        g_new0(uint64_t, (size_t)((target->clusters * ON_NO_UNIT + 1) * scheduler->row_words));
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    g_free(scheduler->heights);
    g_free(scheduler->orders);
    g_free(scheduler->arrivals);
    g_free(scheduler->schedule.moves);
    g_free(scheduler->busy);
    g_free(scheduler);
}

int scheduler_height(const Scheduler *scheduler, int operation) {
    return scheduler->heights[operation];
}

int64_t scheduler_work(const Scheduler *scheduler) {
    return scheduler->work;
}
