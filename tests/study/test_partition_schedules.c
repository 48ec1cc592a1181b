// Every schedule is checked on its own terms, and the eight programs give the slides' ordering.
#include "study/partition/strategies.h"
#include "tests/support/support.h"

static const char *const programs[] = {"adpcm_encode", "adpcm_decode",    "fir", "sobel",
                                       "dct",          "floyd_steinberg", "aes", "viterbi"};

// As the manual gives them, by opcode. A join takes no unit.
static const int latencies[] = {0, 1, 3, 8, 4, 16, 2, 1, 1};
static const char units[] = "-iiiffmmb";

typedef struct {
    const Program *program;
    const Target *target;
    const ClusterId *clusters;
    const int *homes;
    int region;
    const RegionSchedule *schedule;
} Claim;

static int start_of(const Claim *claim, int operation) {
    return claim->schedule->starts[operation - claim->program->regions[claim->region].first];
}

// A value from another region is there from the start.
static int finish_of(const Claim *claim, int value) {
    const Operation *operation = &claim->program->operations[value];
    return operation->region == claim->region
               ? start_of(claim, value) + latencies[operation->opcode]
               : 0;
}

static int arrival_of(const Claim *claim, int value, int cluster) {
    if (claim->clusters[value] == cluster)
        return finish_of(claim, value);
    for (int i = 0; i < claim->schedule->move_count; i++)
        if (claim->schedule->moves[i].value == value && claim->schedule->moves[i].to == cluster)
            return claim->schedule->moves[i].start + claim->target->move_cycles;
    return INT_MAX;
}

static const char *fault_in_moves(const Claim *claim) {
    for (int i = 0; i < claim->schedule->move_count; i++) {
        Move move = claim->schedule->moves[i];
        if (move.start < finish_of(claim, move.value))
            return "a move leaves before its value is made";
        if (move.start + claim->target->move_cycles > claim->schedule->cycles)
            return "a move ends after its region";
        for (int k = 0; k < i; k++)
            if (claim->schedule->moves[k].start == move.start)
                return "two moves in a cycle";
    }
    return NULL;
}

static const char *fault_in_flow(const Claim *claim, int index) {
    const Operation *operations = claim->program->operations, *operation = &operations[index];
    for (int i = 0; i < operation->inputs.count; i++) {
        int input = operation->inputs.items[i], from = operations[input].region;
        bool is_sent_ahead =
            from > claim->region || (from == claim->region && operation->opcode == OPCODE_JOIN);
        if (!is_sent_ahead &&
            arrival_of(claim, input, claim->clusters[index]) > start_of(claim, index))
            return "an input comes late";
    }
    for (int i = 0; i < operation->users.count; i++) {
        int user = operation->users.items[i];
        if (operations[user].region <= claim->region &&
            arrival_of(claim, index, claim->clusters[user]) > claim->schedule->cycles)
            return "a value is not sent on";
    }
    for (int i = 0; i < operation->after.count; i++)
        if (start_of(claim, operation->after.items[i]) >= start_of(claim, index))
            return "accesses change places";
    return NULL;
}

static const char *fault_in(const Claim *claim) {
    const CodeRegion *region = &claim->program->regions[claim->region];
    const char *fault = fault_in_moves(claim);
    for (int i = region->first; !fault && i < region->first + region->size; i++) {
        const Operation *operation = &claim->program->operations[i];
        if (claim->clusters[i] >= claim->target->clusters)
            return "no such cluster";
        if (claim->homes && operation->group >= 0 &&
            claim->clusters[i] != claim->homes[operation->group])
            return "an access is away from its object";
        if (start_of(claim, i) < 0 || finish_of(claim, i) > claim->schedule->cycles)
            return "an operation is outside its region";
        if (operation->opcode == OPCODE_BRANCH && start_of(claim, i) != claim->schedule->cycles - 1)
            return "the branch is not in the last cycle";
        for (int k = region->first; operation->opcode != OPCODE_JOIN && k < i; k++)
            if (start_of(claim, k) == start_of(claim, i) &&
                claim->clusters[k] == claim->clusters[i] &&
                units[claim->program->operations[k].opcode] == units[operation->opcode])
                return "a unit starts two operations";
        fault = fault_in_flow(claim, i);
    }
    return fault;
}

static void assert_sound(const Program *program, const Target *target, const Partition *partition) {
    g_autoptr(Scheduler) scheduler = scheduler_new(program, target);
    const ClusterId *clusters = partition->assignment->clusters;
    int64_t cycles = 0, moves = 0;
    for (int i = 0; i < program->region_count; i++) {
        Claim claim = {program,          target, clusters,
                       partition->homes, i,      schedule_region(scheduler, i, clusters)};
        const char *fault = fault_in(&claim);
        if (fault)
            ck_abort_msg("region %d: %s", i, fault);
        cycles += claim.schedule->cycles * program->regions[i].count;
        moves += claim.schedule->move_count * program->regions[i].count;
    }
    ck_assert_int_eq(partition->assignment->cycles, cycles);
    ck_assert_int_eq(partition->assignment->moves, moves);
}

static Program *program_at(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = profile_new(path, 1 << 20, 60, &error);
    ck_assert_msg(profile, "%.1000s", error ? error->message : "");
    ck_assert_msg(profile->exit_status == 0, "%s fails its own check", path);
    return program_new(profile);
}

// Adds each strategy's share of unified's speed to `shares`, and then the best placement's.
static void assert_all_sound(const char *name, Target target, double *shares) {
    g_autofree char *path = g_strdup_printf("configs/examples/partition/%s.c", name);
    g_autoptr(Program) program = program_at(path);
    g_autoptr(Comparison) comparison = strategies_compare(program, &target, NULL);
    int64_t baseline = comparison->strategies[STRATEGY_UNIFIED].assignment->cycles,
            best = INT64_MAX;
    for (guint i = 0; i < comparison->placements->len; i++) {
        const Partition *placement = &g_array_index(comparison->placements, Partition, i);
        assert_sound(program, &target, placement);
        best = MIN(best, placement->assignment->cycles);
    }
    ck_assert_int_le(baseline, best);
    for (int i = 0; i < STRATEGY_COUNT; i++) {
        int64_t cycles = comparison->strategies[i].assignment->cycles;
        assert_sound(program, &target, &comparison->strategies[i]);
        ck_assert(i < STRATEGY_GREEDY || best <= cycles);
        shares[i] += (double)baseline / (double)cycles;
    }
    shares[STRATEGY_COUNT] += (double)baseline / (double)best;
}

START_TEST(eight_programs_rank_as_on_the_slides) {
    double sums[STRATEGY_COUNT + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        assert_all_sound(programs[i], (Target){2, 10, 1 << 20, 1.2}, sums);
    ck_assert_double_gt(sums[STRATEGY_GREEDY], sums[STRATEGY_UNAWARE]);
    ck_assert_double_gt(sums[STRATEGY_GLOBAL], sums[STRATEGY_GREEDY]);
    ck_assert_double_ge(sums[STRATEGY_GLOBAL], 0.9 * sums[STRATEGY_UNIFIED]);
    ck_assert_double_ge(sums[STRATEGY_GLOBAL], 0.97 * sums[STRATEGY_COUNT]);
}
END_TEST

START_TEST(other_machines_are_sound) {
    double sums[STRATEGY_COUNT + 1] = {0};
    assert_all_sound("floyd_steinberg", (Target){5, 10, 1 << 20, 1.2}, sums);
    assert_all_sound("sobel", (Target){5, 1, 1 << 20, 1.2}, sums);
    assert_all_sound("adpcm_encode", (Target){3, 0, 2000, 1}, sums);
    assert_all_sound("dct", (Target){2, MOST_MOVE_CYCLES, 1 << 20, 2}, sums);
    assert_all_sound("viterbi", (Target){1, 10, 1 << 20, 1.2}, sums);
}
END_TEST

// The operations are two loads, a multiply, a store and the return.
#define PRODUCT "int a = 2, b = 3, c; int main(void) { c = a * b; return 0; }"

START_TEST(cycles_are_those_worked_out_on_paper) {
    static const struct {
        ClusterId clusters[5];
        int cycles, moves;
    } cases[] = {
        {{0, 0, 0, 0, 0}, 1 + 2 + 3 + 1, 0},      // the loads queue for one unit
        {{0, 1, 0, 0, 0}, 2 + 10 + 3 + 1, 1},     // they run side by side, and one is moved
        {{0, 1, 2, 2, 0}, 2 + 1 + 10 + 3 + 1, 2}, // the moves queue for the bus
        {{0, 1, 0, 1, 2}, 2 + 10 + 3 + 10 + 1, 2},
    };
    g_autoptr(Program) program = program_at(scratch_file("product.c", PRODUCT));
    ck_assert_int_eq(program->operation_count, 5);
    Target target = {3, 10, 100, 1};
    g_autoptr(Scheduler) scheduler = scheduler_new(program, &target);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const RegionSchedule *schedule = schedule_region(scheduler, 0, cases[i].clusters);
        ck_assert_int_eq(schedule->cycles, cases[i].cycles);
        ck_assert_int_eq(schedule->move_count, cases[i].moves);
    }

    // The check itself must be able to fail.
    RegionSchedule wrong = *schedule_region(scheduler, 0, cases[1].clusters);
    Claim claim = {program, &target, cases[1].clusters, (int[]){0, 1, 0}, 0, &wrong};
    ck_assert_ptr_null(fault_in(&claim));
    wrong.starts[2]--;
    ck_assert_str_eq(fault_in(&claim), "an input comes late");
    claim.homes = (int[]){0, 0, 0};
    ck_assert_str_eq(fault_in(&claim), "an access is away from its object");
}
END_TEST

START_TEST(accesses_keep_their_order_unless_they_cannot_meet) {
    g_autoptr(Program) program =
        program_at(scratch_file("order.c", "int a[9], i = 1, k = 2, x, y;\n"
                                           "int main(void) { int *p = a + i, *q = a + k;\n"
                                           "  p[0] = 1; x = p[1]; y = *q; return 0; }"));
    int followers = 0, last_load = 0;
    for (int i = 0; i < program->operation_count; i++) {
        followers += program->operations[i].after.count;
        last_load = program->operations[i].opcode == OPCODE_LOAD ? i : last_load;
    }
    ck_assert_int_eq(followers, 1);
    ck_assert_int_eq(program->operations[last_load].after.count, 1);
}
END_TEST

START_TEST(counts_follow_the_run) {
    g_autoptr(Program) program = program_at(scratch_file(
        "counts.c", "#include <string.h>\nchar a[3200], b[3200];\n"
                    "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                    "int main(void) { memcpy(a, b, sizeof a); return fib(15) != 610; }"));
    ck_assert_int_eq(program->regions[0].count, 1973); // 2 fib(16) - 1 calls
    int64_t stores = 0;
    for (int i = 0; i < program->operation_count; i++)
        stores += program->operations[i].opcode == OPCODE_STORE ? program_count_of(program, i) : 0;
    ck_assert_int_eq(stores, 3200 / 8);
}
END_TEST

Suite *test_suite(void) {
    return SUITE("schedules", eight_programs_rank_as_on_the_slides, other_machines_are_sound,
                 cycles_are_those_worked_out_on_paper,
                 accesses_keep_their_order_unless_they_cannot_meet, counts_follow_the_run);
}
