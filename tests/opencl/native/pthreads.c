// Pthreads, and the C that programs with threads are written in. From 1 on, each case is a fault.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 20 };

typedef void *Function(void *argument);

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static sem_t room;
static atomic_int arrived, inside, destroyed;
static long turn, counted, large[4096] = {[4095] = 7};
static _Thread_local long own = 40;

// Returns the sum of their results.
static long run_threads(Function *function, int count) {
    pthread_t threads[count];
    long numbers[count], sum = 0;
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        if (pthread_create(&threads[i], NULL, function, &numbers[i]))
            fprintf(stderr, "no thread %d\n", i);
    }
    for (int i = 0; i < count; i++) {
        void *result;
        int error = pthread_join(threads[i], &result);
        assert(!error);
        sum += (long)result;
    }
    return sum;
}

static void *count_together(void *argument) {
    own += *(long *)argument;
    for (int i = 0; i < 5; i++) {
        pthread_mutex_lock(&first);
        counted++;
        pthread_mutex_unlock(&first);
    }
    long is_serial = pthread_barrier_wait(&barrier) != 0;
    assert(counted == 5 * THREADS);
    pthread_exit((void *)(own + 1000 * is_serial));
}

static void *go_in_reverse(void *argument) {
    pthread_mutex_lock(&first);
    while (turn != THREADS - 1 - *(long *)argument)
        pthread_cond_wait(&changed, &first);
    long result = turn++ * *(long *)argument;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&first);
    return (void *)result;
}

// Some of the threads that it waits for share its PE.
static void *spin(void *argument) {
    arrived++;
    while (arrived < THREADS)
        continue;
    return (void *)(long)(argument != NULL);
}

static void destroy(void *value) {
    destroyed += *(int *)value;
    free(value);
}

static void make_key(void) {
    pthread_key_create(&key, destroy);
    large[0]++;
}

static void *share(void *argument) {
    pthread_once(&once, make_key);
    pthread_setspecific(key, calloc(1, sizeof(int)));
    *(int *)pthread_getspecific(key) += (int)*(long *)argument;
    sem_wait(&room);
    int others = inside++;
    pthread_rwlock_wrlock(&shared);
    large[1]++;
    pthread_rwlock_unlock(&shared);
    inside--;
    sem_post(&room);
    return (void *)(long)(others > 2);
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int fibonacci(int n) {
    int terms[2] = {n, 0};
    for (int i = 0; n > 1 && i < 2; i++)
        terms[(n + i) % 2] = fibonacci(n - 1 - i);
    return terms[0] + terms[1];
}

// Large blocks that are freed in any order must join again.
static void use_the_heap(void) {
    char *blocks[6];
    for (int i = 0; i < 6; i++)
        blocks[i] = malloc(10 << 20);
    assert(blocks[5] && !malloc(10 << 20));
    for (int i = 0; i < 5; i++)
        free(blocks[i * 2 % 5]);
    int *numbers = malloc(50 << 20);
    for (int i = 0; i < 50; i++)
        numbers[i] = i * 7 % 50;
    numbers = realloc(numbers, 50 * sizeof *numbers);
    qsort(numbers, 50, sizeof *numbers, compare);
    for (int i = 0; i < 50; i++)
        assert(numbers[i] == i);
    free(numbers);
    free(blocks[5]);
}

static int work(void) {
    static const struct {
        Function *function;
        long result;
    } cases[] = {{count_together, 1990}, {go_in_reverse, 1140}, {spin, THREADS}, {share, 0}};
    pthread_barrier_init(&barrier, NULL, THREADS);
    sem_init(&room, 0, 3);
    for (volatile int i = 0; i < 4; i++)
        assert(run_threads(cases[i].function, THREADS) == cases[i].result);
    assert(own == 40 && destroyed == 190 && large[0] == 1 && large[1] == THREADS);
    assert(pthread_join(pthread_self(), NULL) == EDEADLK && fibonacci(12) == 144);
    use_the_heap();
    puts("done");
    return (int)++large[4095];
}

static void *lock_crosswise(void *argument) {
    long number = *(long *)argument;
    if (number > 1)
        sem_wait(&room);
    pthread_mutex_lock(number ? &first : &second);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(number ? &second : &first);
    return NULL;
}

static void *overrun(void *argument) {
    int array[4] = {0}, *volatile pointer = array;
    pointer[*(long *)argument] = 1;
    return NULL;
}

int task(int which) {
    int *volatile block = which ? calloc(3, sizeof(int)) : NULL;
    int (*volatile wild)(int) = (int (*)(int))(void *)block;
    pthread_barrier_init(&barrier, NULL, 2);
    if (which == 1 || which == 2)
        run_threads(which == 1 ? lock_crosswise : overrun, 5);
    if (which == 3)
        return fibonacci(1000000 * which);
    if (which == 4)
        return wild(0);
    if (which == 5)
        return block[3];
    if (which == 6)
        pthread_exit(NULL);
    if (which == 7)
        free(block + 1);
    if (which == 8)
        run_threads(spin, -which);
    free(block);
    if (which == 9)
        return *block;
    free(block);
    return work();
}
