// OpenMP's directives and functions, on a cluster of 16 PEs.
#include <assert.h>
#include <complex.h>
#include <omp.h>
#include <stdlib.h>

enum { N = 203, SUM = N * (N - 1) / 2 };

static int owner[N];

static void schedules(void) {
    int last = -1, sum = 0;
#pragma omp parallel for lastprivate(last) reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        owner[i] = omp_get_thread_num();
        sum += last = i;
    }
    // 11 threads have 13 iterations, and 5 have 12.
    assert(sum == SUM && last == N - 1);
    assert(owner[12] == 0 && owner[13] == 1 && owner[143] == 11 && owner[155] == 12);
#pragma omp parallel for schedule(static, 3) num_threads(5) lastprivate(last)
    for (unsigned long i = N; i > 0; i--)
        last = owner[N - i] = omp_get_thread_num();
    for (int i = 0; i < N; i++)
        assert(owner[i] == i / 3 % 5);
    assert(last == 2);
}

// More loops than the runtime has places for, with thread 0 far behind.
static void dealt_schedules(void) {
    int visits[N] = {0}, order[N], count = 0;
#pragma omp parallel
    {
        for (volatile int i = 0; omp_get_thread_num() == 0 && i < 500; i++)
            continue;
        for (int round = 0; round < 9; round++) {
            omp_set_schedule((omp_sched_t)(1 + round % 4), round / 4 * 7);
#pragma omp for schedule(runtime) nowait
            for (int i = 0; i < N; i++)
#pragma omp atomic
                visits[i]++;
        }
#pragma omp for schedule(guided, 2) collapse(2)
        for (long i = 0; i < 7; i++)
            for (long j = 0; j < 29; j++)
                owner[i * 29 + j] = omp_get_thread_num();
#pragma omp for schedule(dynamic, 2) ordered
        for (int i = 0; i < N; i++)
            if (i % 3)
#pragma omp ordered
                order[count++] = i;
    }
    for (int i = 0; i < N; i++)
        assert(visits[i] == 9);
    assert(owner[0] == owner[12] && count == 135);
    for (int i = 0; i < count; i++)
        assert(order[i] == i + i / 2 + 1);
}

static void reductions(int threads) {
    int most = -1, bits = 0, bins[4] = {0};
    double product = 1;
    float complex turns = 0;
#pragma omp parallel for num_threads(threads) reduction(max : most) reduction(^ : bits)            \
    reduction(* : product) reduction(+ : bins, turns)
    for (int i = 0; i < 40; i++) {
        most = i * 7 % 40 > most ? i * 7 % 40 : most;
        bits ^= 1 << i % 30;
        product *= 2;
        bins[i % 4] += i;
        turns += I;
    }
    assert(most == 39 && bits == 0x3ffffc00 && product == 0x1p40);
    assert(bins[0] == 180 && bins[3] == 210 && turns == 40 * I);
}

static void exclusion(void) {
    int critical = 0, locked = 0, singles = 0, masters = 0, sections = 0, tickets = 0;
    float real = 0;
    char small = 0;
    omp_lock_t lock;
    omp_nest_lock_t nested;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nested);
#pragma omp parallel
    {
        int ticket, chosen = 0;
#pragma omp critical(counting)
        critical += omp_get_thread_num();
        omp_set_lock(&lock);
        assert(!omp_test_lock(&lock));
        locked++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nested);
        assert(omp_test_nest_lock(&nested) == 2);
        omp_unset_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
#pragma omp atomic
        real += 0.5F;
#pragma omp atomic
        small -= 2;
#pragma omp atomic capture
        ticket = tickets++;
        owner[ticket] = -1;
#pragma omp barrier
        assert(critical == 120 && locked == 16 && real == 8 && small == -32 && owner[15] == -1);
#pragma omp single nowait
        singles += 1;
#pragma omp barrier
#pragma omp single copyprivate(chosen)
        chosen = singles += 10;
        assert(chosen == 11);
#pragma omp master
        masters += 1 + omp_get_thread_num();
#pragma omp sections reduction(+ : sections)
        {
            sections += 1;
#pragma omp section
            sections += 20;
#pragma omp section
            sections += 300;
        }
    }
    assert(singles == 11 && masters == 1 && sections == 321);
}

static int own;
#pragma omp threadprivate(own)

static void data_sharing(int length) {
    int copied[2] = {5, 6}, *addresses[16], squares[length];
    own = 100;
#pragma omp parallel firstprivate(copied) copyin(own) default(shared)
    {
        int number = omp_get_thread_num(), mine = copied[1] += number;
        own += number;
        addresses[number] = &mine;
#pragma omp barrier
        squares[number] = *addresses[15 - number] * *addresses[15 - number];
#pragma omp barrier
    }
    assert(copied[1] == 6 && squares[0] == 21 * 21 && squares[15] == 36);
#pragma omp parallel
    assert(own == 100 + omp_get_thread_num());
}

static int count_leaves(int depth) {
    int leaves = 0;
    if (!depth)
        return omp_get_level() == 3 && omp_get_active_level() == 1 && omp_get_team_size(1) == 2;
#pragma omp parallel for num_threads(2) reduction(+ : leaves)
    for (int i = 0; i < 2; i++)
        leaves += count_leaves(depth - 1);
    return leaves;
}

static void teams(int is_parallel) {
    int size = 0;
    assert(!omp_in_parallel() && omp_get_num_threads() == 1 && omp_get_max_threads() == 16);
    omp_set_num_threads(3);
#pragma omp parallel if (is_parallel) reduction(+ : size)
    size += omp_get_num_threads() + omp_get_level();
    assert(size == (is_parallel ? 12 : 2) && omp_get_level() == 0);
    omp_set_num_threads(omp_get_num_procs());
}

static int runs;

static void leave_one_behind(void) {
#pragma omp parallel
    if (omp_get_thread_num()) {
#pragma omp barrier
    }
}

int task(int which) {
    if (which == 2)
        leave_one_behind();
    double start = omp_get_wtime();
    schedules();
    dealt_schedules();
    exclusion();
    data_sharing(16 + which);
    assert(count_leaves(3 + which) == 8);
    for (int i = which; i < 3; i++) {
        reductions(i == 2 ? 37 : 1 + 6 * i);
        teams(i);
    }
    assert(omp_get_wtime() > start);
    return ++runs;
}
