// Kernels that each spend their time on one or two of a machine's numbers. measure.c times them on
// a device, and `tilesim calibrate` runs the same ones to fit those numbers.
//
// All take the same arguments. `data` is all zeros, which the compiler cannot know. Each does its
// step `count` times, and leaves a result so that none of its work can be dropped.
#define BENCHMARK(name) __kernel void name(__global float *data, uint count, uint size)

#define DATA_WORDS (1 << 20)
#define LOCAL_WORDS 4096

static void keep(__global float *data, uint count, uint result) {
    if (count == 0)
        data[0] = as_float(result);
}

// A launch's start, and the taking up of a work-group.
BENCHMARK(nothing) {
    keep(data, count, 0);
}

BENCHMARK(barriers) {
    for (uint i = 0; i < count; i++)
        barrier(CLK_LOCAL_MEM_FENCE);
    keep(data, count, 0);
}

// ---- Latencies: each load's address needs the load before. `size` is the stride, in words. ----

BENCHMARK(ddr_latency) {
    volatile __global float *uncached = data;
    uint at = 0;
    for (uint i = 0; i < count; i++)
        at = (at + size + as_uint(uncached[at])) % DATA_WORDS;
    keep(data, count, at);
}

BENCHMARK(l2_latency) {
    uint at = 0;
    for (uint i = 0; i < count; i++)
        at = (at + size + as_uint(data[at])) % DATA_WORDS;
    keep(data, count, at);
}

static void clear(__local float *words) {
    for (uint i = get_local_id(0); i < LOCAL_WORDS / 4; i += get_local_size(0))
        vstore4((float4)0, i, words);
}

// The barrier makes each load miss the PE's cache.
BENCHMARK(local_latency) {
    __local float words[LOCAL_WORDS];
    clear(words);
    uint at = 0;
    for (uint i = 0; i < count; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint j = 0; j < LOCAL_WORDS / size; j++)
            at = (at + size + as_uint(words[at])) % LOCAL_WORDS;
    }
    keep(data, count, at);
}

// ---- Bandwidths ----

// Every item stores 32 bytes at a time. With a stride of 256 words, all meet at one bank.
BENCHMARK(local_bandwidth) {
    __local float words[LOCAL_WORDS] __attribute__((aligned(32)));
    volatile __local uint8 *own = (__local uint8 *)&words[get_local_id(0) * size % LOCAL_WORDS];
    for (uint i = 0; i < count; i++)
        *own = (uint8)i;
    keep(data, count, as_uint(words[0]));
}

// Each work-group has a part of `data` to itself.
static uint place_of(uint copy, uint count, uint size) {
    return ((uint)get_group_id(0) * count + copy) * size % DATA_WORDS;
}

// Copies of `size` words, all queued before one wait.
BENCHMARK(dma_read) {
    __local float words[4 * LOCAL_WORDS];
    for (uint i = 0; i < count;) {
        event_t copies = 0;
        for (uint at = 0; i < count && at < 4 * LOCAL_WORDS; at += size, i++)
            copies = async_work_group_copy(words + at, data + place_of(i, count, size), size, copies);
        wait_group_events(1, &copies);
    }
    keep(data, count, as_uint(words[0]));
}

BENCHMARK(dma_write) {
    __local float words[LOCAL_WORDS];
    clear(words);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copies = 0;
    for (uint i = 0; i < count; i++)
        copies = async_work_group_copy(data + place_of(i, count, size), words, size, copies);
    wait_group_events(1, &copies);
}

// ---- A copy's fixed costs ----

// One at a time.
BENCHMARK(dma_latency) {
    __local float words[LOCAL_WORDS];
    for (uint i = 0; i < count; i++) {
        event_t copy = async_work_group_copy(words, data + place_of(i, count, size), size, 0);
        wait_group_events(1, &copy);
    }
    keep(data, count, as_uint(words[0]));
}

// `size` steps of arithmetic follow each copy of one word, so the engine keeps up, and only the
// PE's own time to queue it shows.
BENCHMARK(dma_issue) {
    __local float words[LOCAL_WORDS];
    float x = data[0];
    event_t copies = 0;
    for (uint i = 0; i < count; i++) {
        copies = async_work_group_copy(words + i, data + i, 1, copies);
        for (uint j = 0; j < size; j++)
            x = fma(x, x, 0.25f);
    }
    wait_group_events(1, &copies);
    keep(data, count, as_uint(x));
}

// ---- Instructions and functions: each step needs the one before, and x stays near 1 ----

#define CHAIN(name, type, step)                                                                    \
    BENCHMARK(name) {                                                                              \
        type x = (type)(size + 1);                                                                 \
        for (uint i = 0; i < count; i++)                                                           \
            x = step;                                                                              \
        keep(data, count, (uint)x);                                                                \
    }

CHAIN(multiply_adds, float, fma(x, 0.5f, 0.75f))
CHAIN(divides, float, 1.7f / x)
CHAIN(integer_divides, uint, 1000003 / x + 7)
CHAIN(roots, float, sqrt(x) + 0.5f)
CHAIN(hypots, float, hypot(x, 1.5f) * 0.5f)
CHAIN(exps, float, exp(-x))
CHAIN(logs, float, log(x) + 1.5f)
CHAIN(cosines, float, cos(x))
CHAIN(powers, float, pow(x, 0.7f) + 0.5f)
CHAIN(tanhs, float, tanh(x) + 0.5f)
CHAIN(floors, float, floor(x) + 0.5f)
CHAIN(saturations, float, convert_uchar_sat(x) + 0.5f)
CHAIN(relaxed_exps, float, native_exp(-x))
CHAIN(relaxed_logs, float, native_log(x) + 1.5f)
CHAIN(relaxed_cosines, float, native_cos(x))
CHAIN(relaxed_powers, float, native_powr(x, 0.7f) + 0.5f)

BENCHMARK(packs) {
    uchar8 bytes = (uchar8)size;
    for (uint i = 0; i < count; i++) {
        bytes.s3 = bytes.s0 ^ bytes.s5;
        bytes += (uchar8)i;
    }
    keep(data, count, as_uint2(bytes).x);
}
